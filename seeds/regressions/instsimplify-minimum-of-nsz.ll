; RUN: opt < %s -passes=instsimplify -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instsimplify, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = float -0.0; seed 4517
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(float %a) {
  %v0 = call nsz float @llvm.minimum.f32(float 0.000000e+00, float %a)
  %v1 = call float @llvm.minimum.f32(float %v0, float %a)
  ret float %v1
}

declare float @llvm.minimum.f32(float, float)
