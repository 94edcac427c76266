; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float -0.0
; Expected:  returns float -1.0
; Actual:    returns float 1.0

define float @f(float %a) {
  %v0 = call float @llvm.copysign.f32(float 1.000000e+00, float %a)
  %v1 = call nsz float @llvm.copysign.f32(float 1.000000e+00, float %v0)
  ret float %v1
}

declare float @llvm.copysign.f32(float, float)
