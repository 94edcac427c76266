; RUN: opt < %s -passes=attributor -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 0; call 1 returns i8 0
; Expected:  makes call 1 as @h(i8 0)
; Actual:    returns and makes no call 1

define void @f(i8 %a) {
  %v0 = alloca i8, align 1
  store i8 %a, ptr %v0, align 1
  %v1 = load i8, ptr %v0, align 1
  %v2 = call i8 @h(i8 %v1)
  %v3 = icmp eq i8 %v2, 0
  call void @llvm.assume(i1 %v3)
  ret void
}

declare i8 @h(i8)

declare void @llvm.assume(i1)
