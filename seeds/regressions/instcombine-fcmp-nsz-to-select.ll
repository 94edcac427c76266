; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float 0.0; seed 65289
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(float %a) {
  %v0 = fcmp nsz ult float %a, 0.000000e+00
  %v1 = select i1 %v0, float %a, float 0.000000e+00
  ret float %v1
}
