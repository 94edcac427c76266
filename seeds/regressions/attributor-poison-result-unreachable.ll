; RUN: opt < %s -passes=attributor -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns i8 poison
; Actual:    is undefined: it reaches unreachable
; At fault:  unreachable ; it reaches unreachable

define i8 @f() {
  %v0 = call i8 @f1()
  ret i8 %v0
}

define i8 @f1() {
  %v0 = sub nuw i8 0, 1
  ret i8 %v0
}
