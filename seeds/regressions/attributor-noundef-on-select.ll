; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 poison
; Expected:  returns i8 poison
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  ret i8 %v0 ; a noundef value is poison or undef

define i8 @f(i1 %a) {
  %v0 = select i1 %a, i8 0, i8 1
  ret i8 %v0
}
