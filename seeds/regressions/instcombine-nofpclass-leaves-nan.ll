; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  ret float poison ; poison is born here: it uses the constant poison

define nofpclass(inf zero sub norm) float @f(float %a) {
  %v0 = fmul float %a, 0x3810000000000000
  ret float %v0
}
