; RUN: opt < %s -passes=instsimplify -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instsimplify, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = <i8 0, i8 1>
; Expected:  returns <i8 0, i8 1>
; Actual:    returns <i8 1, i8 1>

define <2 x i8> @f(<2 x i8> %a) {
  %v0 = select <2 x i1> <i1 false, i1 true>, <2 x i8> %a, <2 x i8> <i8 1, i8 0>
  %v1 = sdiv <2 x i8> %a, %v0
  ret <2 x i8> %v1
}
