; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float -1.0; %b = float 1.0
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(float %a, float %b) {
  %v0 = fneg float %a
  %v1 = fneg float %b
  %v2 = fadd nsz float %v0, %v1
  ret float %v2
}
