; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float -4.0
; Expected:  returns i1 false
; Actual:    returns i1 true

define i1 @f(float %a) {
  %v0 = fdiv ninf float f0x00000001, %a
  %v1 = fcmp ninf olt float %v0, 0.000000e+00
  ret i1 %v1
}
