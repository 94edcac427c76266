; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float poison
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v0 = call nnan float @llvm.fma.f32(float %a, float 0.000000e+00, float -3.000000e+00) ; poison is born here: it meets a NaN under nnan

define nofpclass(nan pinf pzero psub pnorm) float @f(float %a) {
  %v0 = call float @llvm.fma.f32(float %a, float 0.000000e+00, float -3.000000e+00)
  %v1 = call noundef float @llvm.round.f32(float %v0)
  ret float %v1
}

declare float @llvm.fma.f32(float, float, float)

declare float @llvm.round.f32(float)
