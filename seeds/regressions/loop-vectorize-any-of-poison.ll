; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+80; *mem0+80 = i8 poison
; Expected:  returns i8 1
; Actual:    returns i8 0

define i8 @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v6, %b1 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v5, %b1 ]
  %v2 = getelementptr i8, ptr %a, i8 %v0
  %v3 = load i8, ptr %v2, align 1
  %v4 = icmp eq i8 %v3, 0
  %v5 = select i1 %v4, i8 1, i8 %v1
  %v6 = add i8 %v0, 1
  %v7 = icmp ult i8 %v6, 2
  br i1 %v7, label %b1, label %b2

b2:
  ret i8 %v5
}
