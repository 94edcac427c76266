; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns <i12 257, i12 16>
; Actual:    returns <i12 1, i12 1>

define <2 x i12> @f() {
  %v0 = bitcast <3 x i8> <i8 1, i8 1, i8 1> to <2 x i12>
  ret <2 x i12> %v0
}
