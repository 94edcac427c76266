; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-cgscc, with LLVM 16.0.6.
; Function:  @f
; Input:     none
; Expected:  returns i8 poison
; Actual:    is undefined: it reaches unreachable
; At fault:  unreachable ; it reaches unreachable

define i8 @f() {
  %v0 = select i1 poison, i8 0, i8 0
  ret i8 %v0
}
