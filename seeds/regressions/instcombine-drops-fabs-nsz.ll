; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float -0.0
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(float nofpclass(nan inf sub norm) %a) {
  %v0 = call nsz float @llvm.fabs.f32(float %a)
  ret float %v0
}

declare float @llvm.fabs.f32(float)
