; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float -0.0; %b = i1 false
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(float %a, i1 %b) {
  %v0 = fadd nsz float %a, %a
  %v1 = select nnan i1 %b, float %v0, float %a
  ret float %v1
}
