; RUN: opt < %s -passes=early-cse -S
; Fails on: 22 23

; Found by misfold: miscompile in early-cse, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr null
; Expected:  returns i64 4294967295
; Actual:    returns i64 -1

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

define i64 @f(ptr %a) {
  %v0 = getelementptr i8, ptr %a, i64 -1
  %v1 = ptrtoint ptr %v0 to i64
  %v2 = ptrtoint ptr %a to i64
  %v3 = sub i64 %v1, %v2
  ret i64 %v3
}
