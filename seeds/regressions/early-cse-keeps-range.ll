; RUN: opt < %s -passes=early-cse -S
; Fails on: 16

; Found by misfold: miscompile in early-cse, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v0 = load i8, ptr %a, align 1 ; poison is born here: the value is outside its range

define i8 @f(ptr %a) {
  %v0 = load i8, ptr %a, align 1, !range !0
  %v1 = load i8, ptr %a, align 1
  %v2 = icmp eq i8 %v0, 0
  ret i8 %v1
}

!0 = !{i8 7, i8 -65}
