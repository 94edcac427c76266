; RUN: opt < %s -passes=vector-combine -S
; Fails on: 21 22 23

; Found by misfold: miscompile in vector-combine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 -1
; Expected:  returns <i8 0, i8 1>
; Actual:    returns <i8 poison, i8 1>
; At fault:  %v2.scalar = add nuw i8 %a, 1 ; poison is born here: it wraps as an unsigned number

define <2 x i8> @f(i8 %a) {
  %v0 = insertelement <2 x i8> zeroinitializer, i8 %a, i8 0
  %v1 = add <2 x i8> %v0, <i8 1, i8 1>
  %v2 = add nuw <2 x i8> %v1, zeroinitializer
  ret <2 x i8> %v2
}
