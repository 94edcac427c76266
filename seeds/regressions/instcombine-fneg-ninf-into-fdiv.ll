; RUN: opt < %s -passes=instcombine -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 15.0.6.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  %1 = fneg ninf float %a ; poison is born here: it meets an infinity under ninf

define float @f(float %a) {
  %v0 = fdiv float %a, %a
  %v1 = fsub ninf float -0.000000e+00, %v0
  ret float %v1
}
