; RUN: opt < %s -passes=attributor -S
; Fails on: 23

; Found by misfold: miscompile in attributor, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  %2 = load i8, ptr %a.b1, align 8 ; the access is misaligned

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr align 8 %a) #0 {
  call void @f1(ptr %a)
  ret void
}

define internal void @f1(ptr byval([16 x i8]) %a) {
  store i8 0, ptr %a, align 1
  ret void
}

attributes #0 = { "target-cpu"="x86-64" }
