; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 23.1.3.
; Function:  @f
; Input:     call 1 returns
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  call void @f1(ptr captures(none) dereferenceable(1) noalias nofree nonnull readnone undef) ; poison is born here: a nonnull pointer is null

@g = external global i8

define void @f() {
  call void @f1(ptr @g)
  ret void
}

define void @f1(ptr %a) {
  call void @h()
  ret void
}

declare void @h()
