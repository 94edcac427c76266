; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float nan(0xffc00000)
; Expected:  returns float nan(0xffc00000)
; Actual:    returns float nan(0x7fc00000)

define float @f(float %a) {
  %v0 = fcmp ole float %a, 0.000000e+00
  %v1 = fsub float 0.000000e+00, %a
  %v2 = select i1 %v0, float %v1, float %a
  ret float %v2
}
