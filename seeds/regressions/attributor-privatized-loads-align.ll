; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 15 16 17

; Found by misfold: miscompile in attributor-cgscc, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  %2 = load i8, ptr %a.0.1, align 4 ; the access is misaligned

define void @f(ptr align 4 %a) {
  call void @f1(ptr %a)
  ret void
}

define internal void @f1(ptr byval([16 x i8]) %a) {
  store i8 0, ptr %a, align 1
  ret void
}
