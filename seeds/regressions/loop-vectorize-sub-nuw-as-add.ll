; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 22

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i8 -9
; Actual:    returns i8 poison
; At fault:  %vec.ind.next = add nuw <4 x i8> %vec.ind, splat (i8 -4) ; poison is born here: it wraps as an unsigned number

define i8 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v4, %b1 ]
  %v1 = phi i8 [ -1, %b0 ], [ %v2, %b1 ]
  %v2 = sub nuw i8 %v1, 1
  %v3 = add i8 %v2, 0
  %v4 = add i8 %v0, 1
  %v5 = icmp ne i8 %v4, 8
  br i1 %v5, label %b1, label %b2

b2:
  ret i8 %v3
}
