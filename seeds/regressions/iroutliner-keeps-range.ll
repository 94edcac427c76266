; RUN: opt < %s -passes=iroutliner -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in iroutliner, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+80; *mem0+80 = i64 1
; Expected:  returns
; Actual:    is undefined: the pointer is poison or undef
; At fault:  %v0 = load i8, ptr %0, align 1 ; poison is born here: the value is outside its range

@g = external global i8

define void @f(ptr %a) {
  %v0 = load i8, ptr %a, align 1, !range !0
  %v1 = icmp eq i8 %v0, 0
  %v2 = select i1 %v1, ptr @g, ptr %a
  %v3 = load i8, ptr %v2, align 1
  %v4 = and i8 %v3, 0
  store i8 %v4, ptr %v2, align 1
  %v5 = load i8, ptr %a, align 1
  %v6 = icmp eq i8 %v5, 0
  %v7 = select i1 %v6, ptr @g, ptr %a
  %v8 = load i8, ptr %v7, align 1
  %v9 = and i8 %v8, 0
  store i8 %v9, ptr %v7, align 1
  ret void
}

!0 = !{i8 1, i8 8}
