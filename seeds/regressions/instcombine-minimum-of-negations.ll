; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0; %b = float -0.0
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(float %a, float %b) {
  %v0 = fneg nnan float %a
  %v1 = fneg float %b
  %v2 = fcmp ule float %v1, %v0
  %v3 = select nnan i1 %v2, float %v1, float %v0
  %v4 = fcmp olt float %v3, %v0
  %v5 = select i1 %v4, float %v3, float %v0
  ret float %v5
}
