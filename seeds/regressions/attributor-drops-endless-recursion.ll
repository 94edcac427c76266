; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  loops for ever
; Actual:    returns

define void @f() {
  call void @f()
  ret void
}
