; RUN: opt < %s -passes=attributor-light -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-light, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr null; call 1 returns
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef

define void @f(ptr noundef %a) {
  call void @h(ptr nonnull %a)
  ret void
}

declare void @h(ptr)
