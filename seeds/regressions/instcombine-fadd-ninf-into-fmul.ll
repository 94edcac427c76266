; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0; %b = float inf
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  %1 = fmul ninf float %a, %b ; poison is born here: it meets an infinity under ninf

define float @f(float %a, float %b) {
  %v0 = fneg float %a
  %v1 = fmul float %v0, %b
  %v2 = fadd ninf float %v1, 0.000000e+00
  ret float %v2
}
