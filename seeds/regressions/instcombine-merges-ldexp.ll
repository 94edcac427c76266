; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 17 18 19 20 21

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float -1.0850411e38
; Expected:  returns float -inf
; Actual:    returns float poison
; At fault:  %v1 = call ninf float @llvm.ldexp.f32.i8(float %a, i8 2) ; poison is born here: it meets an infinity under ninf

define float @f(float %a) {
  %v0 = call ninf float @llvm.ldexp.f32.i8(float %a, i8 1)
  %v1 = call float @llvm.ldexp.f32.i8(float %v0, i8 1)
  ret float %v1
}

declare float @llvm.ldexp.f32.i8(float, i8)
