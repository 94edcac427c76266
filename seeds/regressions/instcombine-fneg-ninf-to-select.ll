; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float inf
; Actual:    returns float poison
; At fault:  %v2 = select ninf i1 %v0, float %v1, float %a ; poison is born here: it meets an infinity under ninf

define float @f(float %a) {
  %v0 = fcmp oeq float %a, 0.000000e+00
  %v1 = fneg ninf float %a
  %v2 = select i1 %v0, float %v1, float %a
  ret float %v2
}
