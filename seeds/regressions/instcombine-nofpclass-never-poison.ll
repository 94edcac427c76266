; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 17 18 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float 1.0
; Expected:  returns float 0.0, or another choice of the bits 0xffffffff
; Actual:    returns float poison
; At fault:  %v0 = call nofpclass(nan inf sub norm) float @llvm.sqrt.f32(float %a.fr) ; poison is born here: the value is of a class that nofpclass rules out

define float @f(float %a) {
  %v0 = call nofpclass(nan inf sub norm) float @llvm.sqrt.f32(float %a)
  %v1 = freeze float %v0
  ret float %v1
}

declare float @llvm.sqrt.f32(float)
