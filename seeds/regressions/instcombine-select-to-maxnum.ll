; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns float 0.0, or another choice of the bits 0x80000000
; Actual:    returns float poison
; At fault:  %v1 = call nnan nsz float @llvm.maxnum.f32(float %a, float 0.000000e+00) ; poison is born here: it meets a NaN under nnan

define float @f(float %a) {
  %v0 = fcmp oge float %a, 0.000000e+00
  %v1 = select nnan nsz i1 %v0, float %a, float 0.000000e+00
  ret float %v1
}
