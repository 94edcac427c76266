; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     seed 52025
; Expected:  returns double nan(0x7ff8000000000000)
; Actual:    returns double nan(0xfff8000000000000)

define double @f() {
  %v0 = call double @copysign(double +qnan, double 0.000000e+00)
  ret double %v0
}

declare double @copysign(double, double)
