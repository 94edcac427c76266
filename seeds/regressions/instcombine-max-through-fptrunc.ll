; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = double -0.0
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(double %a) {
  %v0 = fptrunc double %a to float
  %v1 = fcmp olt double %a, 0.000000e+00
  %v2 = select i1 %v1, float 0.000000e+00, float %v0
  ret float %v2
}
