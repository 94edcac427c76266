; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0; seed 28697
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(float %a) {
  %v0 = call nsz float @llvm.copysign.f32(float %a, float f0xB3800000)
  ret float %v0
}

declare float @llvm.copysign.f32(float, float)
