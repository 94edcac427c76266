; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; call 1 returns
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  call void @f1(ptr nocapture nofree readonly undef) ; poison is born here: a nonnull pointer is null

define void @f(ptr %a) {
  call void @f1(ptr %a)
  ret void
}

define void @f1(ptr byval([16 x i8]) %a) {
  call void @h()
  ret void
}

declare void @h()
