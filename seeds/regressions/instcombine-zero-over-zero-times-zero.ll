; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float 0.0
; Expected:  returns float nan
; Actual:    returns float 0.0

define float @f(float nofpclass(nan) %a) {
  %v0 = fdiv float 0.000000e+00, %a
  %v1 = fmul float %v0, 0.000000e+00
  ret float %v1
}
