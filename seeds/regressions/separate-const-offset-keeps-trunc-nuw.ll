; RUN: opt < %s -passes=separate-const-offset-from-gep -S
; Fails on: 19 20 21

; Found by misfold: miscompile in separate-const-offset-from-gep, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i64 -1
; Expected:  returns ptr null
; Actual:    returns ptr poison
; At fault:  %1 = trunc nuw i64 %a to i32 ; poison is born here: it wraps as an unsigned number

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"
target triple = "i686-unknown-linux-gnu"

define ptr @f(i64 %a) {
  %v0 = add i64 %a, 1
  %v1 = trunc nuw i64 %v0 to i32
  %v2 = getelementptr i8, ptr null, i32 %v1
  ret ptr %v2
}
