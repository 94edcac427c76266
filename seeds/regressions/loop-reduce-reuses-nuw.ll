; RUN: opt < %s -passes=loop-reduce -S
; Fails on: 17 18 19 20 21 22

; Found by misfold: miscompile in loop-reduce, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i32 -1; call 1 returns
; Expected:  makes call 1 as @h(i32 -1)
; Actual:    makes call 1 as @h(i32 poison)
; At fault:  %v3 = add nuw i32 %v1, 1 ; poison is born here: it wraps as an unsigned number

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i64 @f(i32 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i64 [ 0, %b0 ], [ %v4, %b1 ]
  %v1 = phi i32 [ %a, %b0 ], [ %v3, %b1 ]
  %v2 = and i32 %v1, 0
  %v3 = add nuw i32 %v1, 1
  %v4 = add i64 %v0, -1
  br i1 true, label %b2, label %b1

b2:
  call void @h(i32 %v1)
  ret i64 %v0
}

declare void @h(i32)
