; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-cgscc, with LLVM 23.1.3.
; Function:  @f
; Input:     seed 70500
; Expected:  returns float 0.0, or another choice of the bits 0x80000000
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  ret float %v0 ; poison is born here: the value is of a class that nofpclass rules out

define float @f() {
  %v0 = fadd nsz float 0.000000e+00, 0.000000e+00
  ret float %v0
}
