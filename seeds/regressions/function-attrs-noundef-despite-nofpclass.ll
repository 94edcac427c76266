; RUN: opt < %s -passes=function-attrs -S
; Fails on: 18 19 20 21 22

; Found by misfold: miscompile in function-attrs, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns float poison
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  ret float 0.000000e+00 ; poison is born here: the value is of a class that nofpclass rules out

define nofpclass(pinf zero nsub) float @f() {
  ret float 0.000000e+00
}
