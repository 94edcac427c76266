; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0
; Expected:  returns i1 false
; Actual:    returns i1 true

define i1 @f(float %a) {
  %v0 = call nofpclass(pinf pzero psub pnorm) float @llvm.fma.f32(float %a, float %a, float -inf)
  %v1 = fcmp uge float %v0, 0.000000e+00
  ret i1 %v1
}

declare float @llvm.fma.f32(float, float, float)
