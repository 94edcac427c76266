; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns i1 true
; Actual:    returns i1 false

define i1 @f(float %a) {
  %v0 = call float @llvm.fabs.f32(float %a)
  %v1 = call float @llvm.maxnum.f32(float %v0, float 0xC170000000000000)
  %v2 = fcmp ole float %v1, -1.000000e+00
  ret i1 %v2
}

declare float @llvm.fabs.f32(float)

declare float @llvm.maxnum.f32(float, float)
