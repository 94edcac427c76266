; RUN: opt < %s -passes=loop-fusion -S
; Fails on: 16 17 18 19 20 21 22

; Found by misfold: miscompile in loop-fusion, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 63773
; Expected:  returns i8 5
; Actual:    returns i8 0

define i8 @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v1, %b1 ]
  %v1 = add i8 %v0, 1
  %v2 = load i8, ptr %a, align 1
  %v3 = icmp ult i8 %v1, -1
  br i1 %v3, label %b1, label %b2

b2:
  %v4 = phi i8 [ 0, %b1 ], [ %v5, %b2 ]
  store i8 0, ptr %a, align 1
  %v5 = add i8 %v4, 1
  %v6 = icmp ult i8 %v5, -1
  br i1 %v6, label %b2, label %b3

b3:
  ret i8 %v2
}
