; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float -0.0; %b = float 0.0
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(float %a, float %b) {
  %v0 = fcmp nsz une float %a, %b
  %v1 = fneg float %b
  %v2 = fneg float %a
  %v3 = select i1 %v0, float %v1, float %v2
  ret float %v3
}
