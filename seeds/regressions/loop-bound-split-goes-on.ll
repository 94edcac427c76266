; RUN: opt < %s -passes=loop-bound-split -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-bound-split, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i1 true
; Actual:    returns i1 false

define i1 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b4 ]
  %v1 = icmp ult i8 %v0, 1
  br i1 %v1, label %b3, label %b2

b2:
  br label %b4

b3:
  br label %b4

b4:
  %v2 = add i8 %v0, 1
  %v3 = icmp eq i8 %v2, 0
  br i1 %v3, label %b1, label %b5

b5:
  ret i1 %v1
}
