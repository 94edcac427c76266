; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float nan(0x7fc00000)
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  ret float poison ; poison is born here: it uses the constant poison

define float @f(float %a) {
  %v0 = fadd float %a, +inf
  %v1 = fmul ninf nsz float %v0, -1.000000e+00
  ret float %v1
}
