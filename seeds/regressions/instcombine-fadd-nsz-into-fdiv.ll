; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float 1.0; %b = float 0.0; seed 31130
; Expected:  returns float -inf
; Actual:    returns float inf

define float @f(float %a, float %b) {
  %v0 = fneg float %a
  %v1 = fdiv float %v0, %b
  %v2 = fadd nsz float %v1, 1.000000e+00
  ret float %v2
}
