; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = double 2.225073858507201e-308
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(double %a) {
  %v0 = fneg nsz double %a
  %v1 = fptrunc double %v0 to float
  ret float %v1
}
