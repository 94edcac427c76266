; RUN: opt < %s -passes=newgvn -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in newgvn, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i8 1
; Actual:    returns i8 0

define i8 @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ 1, %b1 ]
  %v1 = icmp eq i8 %v0, 0
  %v2 = add i8 %a, 0
  %v3 = add i8 %v0, %v2
  %v4 = select i1 %v1, i8 0, i8 %v3
  br i1 %v1, label %b1, label %b2

b2:
  ret i8 %v4
}
