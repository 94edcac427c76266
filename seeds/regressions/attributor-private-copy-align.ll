; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-cgscc, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  %v0 = load i16, ptr %a.priv, align 4 ; the access is misaligned

define void @f() {
  %v0 = alloca i16, align 4
  call void @f1(ptr %v0)
  ret void
}

define internal void @f1(ptr %a) {
  %v0 = load i16, ptr %a, align 2
  call void @h(i16 %v0)
  ret void
}

declare void @h(i16)
