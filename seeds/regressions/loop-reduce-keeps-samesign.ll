; RUN: opt < %s -passes=loop-reduce -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in loop-reduce, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  %v2 = icmp samesign eq i32 %lsr.iv.next, 0 ; poison is born here: the operands' signs differ

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i32 [ 0, %b0 ], [ %v1, %b1 ]
  %v1 = add i32 %v0, 1
  %v2 = icmp samesign eq i32 %v0, 0
  br i1 %v2, label %b1, label %b2

b2:
  ret void
}
