; RUN: opt < %s -passes=instcombine -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = float 1.0; seed 31069
; Expected:  returns float -inf
; Actual:    returns float inf

define float @f(float %a) {
  %v0 = fdiv float %a, 0.000000e+00
  %v1 = fneg nsz float %v0
  ret float %v1
}
