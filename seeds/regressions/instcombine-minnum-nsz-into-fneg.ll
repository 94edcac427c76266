; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0; seed 9951
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(float %a) {
  %v0 = fneg float %a
  %v1 = fneg float %a
  %v2 = call nsz float @llvm.minnum.f32(float %v0, float %v1)
  ret float %v2
}

declare float @llvm.minnum.f32(float, float)
