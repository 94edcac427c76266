; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = half nan(0x7e00); seed 81636
; Expected:  returns float nan with a clear sign
; Actual:    returns float nan(0xffc00000)

define float @f(half %a) {
  %v0 = fpext half %a to float
  %v1 = call float @llvm.copysign.f32(float %v0, float 0.000000e+00)
  ret float %v1
}

declare float @llvm.copysign.f32(float, float)
