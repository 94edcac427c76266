; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 true; seed 43709
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(i1 %a) {
  %v0 = select nsz i1 %a, float 0.000000e+00, float 1.000000e+00
  %v1 = call float @llvm.copysign.f32(float %v0, float 0.000000e+00)
  ret float %v1
}

declare float @llvm.copysign.f32(float, float)
