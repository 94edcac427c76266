; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float nan
; Actual:    returns float poison
; At fault:  %v1 = fsub ninf nsz float %a, %a ; poison is born here: it meets an infinity under ninf

define float @f(float %a) {
  %v0 = fsub float %a, %a
  %v1 = fneg ninf nsz float %v0
  ret float %v1
}
