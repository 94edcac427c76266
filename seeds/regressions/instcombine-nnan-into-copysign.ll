; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns float inf
; Actual:    returns float poison
; At fault:  %v1 = call nnan float @llvm.copysign.f32(float 0x7FF0000000000000, float %a) ; poison is born here: it meets a NaN under nnan

define float @f(float %a) {
  %v0 = call float @llvm.copysign.f32(float 1.000000e+00, float %a)
  %v1 = fdiv nnan float %v0, 0.000000e+00
  ret float %v1
}

declare float @llvm.copysign.f32(float, float)
