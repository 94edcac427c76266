; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i32 -1; %b = i64 1
; Expected:  returns ptr @g
; Actual:    returns ptr null

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"

@g = constant i8 -1

define ptr @f(i32 %a, i64 %b) {
  %v0 = call ptr @memchr(ptr @g, i32 %a, i64 %b)
  ret ptr %v0
}

declare ptr @memchr(ptr, i32, i64)
