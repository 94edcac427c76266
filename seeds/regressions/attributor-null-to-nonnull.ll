; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 15.0.6.
; Function:  @f
; Input:     call 1 returns
; Expected:  returns
; Actual:    is undefined: it reaches unreachable
; At fault:  unreachable ; it reaches unreachable

define void @f() {
  call void @h(ptr null)
  ret void
}

declare void @h(ptr nonnull)
