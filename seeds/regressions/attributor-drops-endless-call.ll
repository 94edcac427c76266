; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  loops for ever
; Actual:    is undefined: it reaches unreachable
; At fault:  unreachable ; it reaches unreachable

define void @f() {
  call void @f1()
  ret void
}

define void @f1() {
b0:
  br label %b1

b1:
  br label %b1
}
