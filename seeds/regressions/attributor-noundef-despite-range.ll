; RUN: opt < %s -passes=attributor -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  call void @h(i8 noundef -1) ; poison is born here: the value is outside its range

define void @f() {
  call void @h(i8 -1)
  ret void
}

declare void @h(i8 range(i8 0, 3))
