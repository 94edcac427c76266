; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns i1 true
; Actual:    returns i1 poison
; At fault:  %vec.ind.next = add nuw <4 x i8> %vec.ind, splat (i8 -4) ; poison is born here: it wraps as an unsigned number

define i1 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v4, %b1 ]
  %v1 = phi i8 [ -1, %b0 ], [ %v2, %b1 ]
  %v2 = sub nuw i8 %v1, 1
  %v3 = trunc i8 %v2 to i1
  %v4 = add i8 %v0, 1
  %v5 = icmp ne i8 %v4, 6
  br i1 %v5, label %b1, label %b2

b2:
  ret i1 %v3
}
