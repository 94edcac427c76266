; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 21 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i8 0
; Actual:    returns i8 -128

define i8 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v6, %b1 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v5, %b1 ]
  %v2 = add i8 %v0, 1
  %v3 = shl i8 %v2, 7
  %v4 = icmp eq i8 0, 1
  %v5 = select i1 %v4, i8 %v1, i8 %v3
  %v6 = add i8 %v0, 1
  %v7 = icmp ult i8 %v6, 2
  br i1 %v7, label %b1, label %b2

b2:
  ret i8 %v5
}
