; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  ret i8 undef ; a noundef value is poison or undef

define void @f(ptr %a) {
  %v0 = call i8 @f1(ptr %a)
  ret void
}

define internal noundef i8 @f1(ptr %a) {
  store i8 0, ptr %a, align 1
  ret i8 0
}
