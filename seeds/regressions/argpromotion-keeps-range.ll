; RUN: opt < %s -passes=argpromotion -S
; Fails on: 16

; Found by misfold: miscompile in argpromotion, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 20560
; Expected:  returns i8 11
; Actual:    returns i8 poison
; At fault:  %a.val = load i8, ptr %a, align 1 ; poison is born here: the value is outside its range

define i8 @f(ptr %a) {
  %v0 = call i8 @f1(ptr %a)
  ret i8 %v0
}

define internal i8 @f1(ptr %a) {
  %v0 = load i8, ptr %a, align 1, !range !0
  %v1 = load i8, ptr %a, align 1
  ret i8 %v1
}

!0 = !{i8 0, i8 1}
