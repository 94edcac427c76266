; RUN: opt < %s -passes=mergefunc -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in mergefunc, with LLVM 19.1.7.
; Function:  @f1
; Input:     %a = ptr mem0+64; call 1 returns
; Expected:  returns
; Actual:    is undefined: the pointer is poison or undef
; At fault:  %v3 = getelementptr nuw i8, ptr %v2, i32 -4 ; poison is born here: it wraps as an unsigned number

define internal void @f(ptr %a) {
  %v0 = alloca i8, align 1
  %v1 = load i8, ptr %a, align 1
  store i8 3, ptr %v0, align 1
  %v2 = getelementptr i8, ptr %v0, i32 4
  %v3 = getelementptr i8, ptr %v2, i32 -4
  %v4 = load i8, ptr %v3, align 1
  call void @h()
  ret void
}

define void @f1(ptr %a) {
  call void @f(ptr %a)
  ret void
}

define void @f2(ptr %a) {
  %v0 = alloca i8, align 1
  %v1 = load i8, ptr %a, align 1
  store i8 3, ptr %v0, align 1
  %v2 = getelementptr i8, ptr %v0, i32 4
  %v3 = getelementptr nuw i8, ptr %v2, i32 -4
  %v4 = load i8, ptr %v3, align 1
  call void @h()
  ret void
}

declare void @h()
