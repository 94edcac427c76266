; RUN: opt < %s -passes=ipsccp -S
; Fails on: 15 16

; Found by misfold: miscompile in ipsccp, with LLVM 15.0.6.
; Function:  @f1
; Input:     none
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  ret i8 undef ; a noundef value is poison or undef

define internal i8 @f() {
  ret i8 0
}

define void @f1() {
  %v0 = call noundef i8 @f()
  ret void
}
