; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns float -32768.0
; Actual:    returns float 0.0

define float @f(float %a) {
  %v0 = fcmp ogt float %a, -3.276800e+04
  %v1 = call float @llvm.minnum.f32(float %a, float 0.000000e+00)
  %v2 = select nnan i1 %v0, float %v1, float -3.276800e+04
  ret float %v2
}

declare float @llvm.minnum.f32(float, float)
