; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  %v1 = fmul ninf float %a, -0.000000e+00 ; poison is born here: it meets an infinity under ninf

define float @f(float %a) {
  %v0 = fmul float %a, 0.000000e+00
  %v1 = fneg ninf float %v0
  ret float %v1
}
