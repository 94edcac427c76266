; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 1
; Expected:  returns i8 0
; Actual:    returns i8 2

define i8 @f(i8 %a) {
b0:
  %v0 = icmp eq i8 %a, 0
  br i1 %v0, label %b2, label %b1

b1:
  %v1 = add i8 %a, 1
  %v2 = call i8 @f(i8 %v1)
  ret i8 %v2

b2:
  ret i8 %a
}
