; RUN: opt < %s -passes=vector-combine -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in vector-combine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns <i8 poison, i8 poison, i8 poison, i8 poison>
; Actual:    is undefined: the divisor is poison or undef
; At fault:  %v1.scalar = udiv i8 %a, poison ; poison is born here: it uses the constant poison

define <4 x i8> @f(i8 %a) {
  %v0 = insertelement <4 x i8> zeroinitializer, i8 %a, i8 -1
  %v1 = udiv <4 x i8> %v0, <i8 1, i8 1, i8 1, i8 1>
  ret <4 x i8> %v1
}
