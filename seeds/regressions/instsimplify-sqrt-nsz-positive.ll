; RUN: opt < %s -passes=instsimplify -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in instsimplify, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0; seed 51643
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(float %a) {
  %v0 = call nsz float @llvm.sqrt.f32(float %a)
  %v1 = fsub float %v0, -0.000000e+00
  ret float %v1
}

declare float @llvm.sqrt.f32(float)
