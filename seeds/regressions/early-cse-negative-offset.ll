; RUN: opt < %s -passes=early-cse -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in early-cse, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i64 56
; Actual:    returns i64 -4294967240

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

@g = external global i8

define i64 @f() {
  %v0 = getelementptr i8, ptr getelementptr (i8, ptr @g, i64 32), i64 -40
  %v1 = ptrtoint ptr getelementptr (i8, ptr @g, i64 48) to i64
  %v2 = ptrtoint ptr %v0 to i64
  %v3 = sub i64 %v1, %v2
  ret i64 %v3
}
