; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns i1 true
; Actual:    returns i1 poison
; At fault:  %v1 = fcmp ninf ueq float %a, 0x7FF0000000000000 ; poison is born here: it meets an infinity under ninf

define i1 @f(float %a) {
  %v0 = fsub float 0x7FF0000000000000, %a
  %v1 = fcmp ninf ule float %v0, 0.000000e+00
  ret i1 %v1
}
