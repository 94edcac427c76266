; RUN: opt < %s -passes=loop-reduce -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-reduce, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i16 poison
; Actual:    is undefined: it branches on poison or undef
; At fault:  %v4 = sub nsw i16 %v1, 1 ; poison is born here: it wraps as a signed number

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i16 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ -1, %b0 ], [ %v2, %b3 ]
  %v1 = phi i16 [ -32768, %b0 ], [ %v4, %b3 ]
  %v2 = add i8 %v0, -1
  %v3 = icmp ugt i8 %v0, 0
  br i1 %v3, label %b3, label %b2

b2:
  ret i16 %v1

b3:
  %v4 = sub nsw i16 %v1, 1
  br label %b1
}
