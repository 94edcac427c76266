; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 1.0
; Expected:  returns float inf
; Actual:    returns float 2.938736e-39

define float @f(float %a) {
  %v0 = call float @llvm.ldexp.f32.i64(float %a, i64 4294967168)
  ret float %v0
}

declare float @llvm.ldexp.f32.i64(float, i64)
