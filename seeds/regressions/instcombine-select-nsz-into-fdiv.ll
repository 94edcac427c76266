; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float 1.0; %b = float -0.0; %c = i1 false
; Expected:  returns float -inf
; Actual:    returns float inf

define float @f(float %a, float %b, i1 %c) {
  %v0 = fdiv float %a, %b
  %v1 = select nnan nsz i1 %c, float %a, float %v0
  ret float %v1
}
