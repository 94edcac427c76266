; RUN: opt < %s -passes=attributor -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i1 false
; Actual:    returns i1 undef

define i1 @f() {
  %v0 = icmp slt i8 127, undef
  ret i1 %v0
}
