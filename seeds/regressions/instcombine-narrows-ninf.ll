; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = half 4.0
; Expected:  returns half -inf
; Actual:    returns half poison
; At fault:  %v2 = fmul ninf half %a, 0xHF400 ; poison is born here: it meets an infinity under ninf

define half @f(half %a) {
  %v0 = fpext half %a to float
  %v1 = fdiv ninf float %v0, 0xBF10000000000000
  %v2 = fptrunc float %v1 to half
  ret half %v2
}
