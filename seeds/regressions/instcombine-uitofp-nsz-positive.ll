; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 0; seed 13313
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(i8 %a) {
  %v0 = uitofp nsz i8 %a to float
  %v1 = call float @llvm.fabs.f32(float %v0)
  ret float %v1
}

declare float @llvm.fabs.f32(float)
