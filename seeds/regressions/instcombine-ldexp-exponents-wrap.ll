; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 127
; Expected:  returns float inf
; Actual:    returns float 0.25

define float @f(i8 range(i8 0, -128) %a) {
  %v0 = call float @llvm.ldexp.f32.i8(float 1.000000e+00, i8 %a)
  %v1 = call float @llvm.ldexp.f32.i8(float %v0, i8 %a)
  ret float %v1
}

declare float @llvm.ldexp.f32.i8(float, i8)
