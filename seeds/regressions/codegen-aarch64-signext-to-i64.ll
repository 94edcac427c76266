; RUN: llc < %s -O0 -global-isel=0
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i64 0
; Actual:    returns i64 -1181333525018705920
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i64 @f(i8 signext %a) {
  %v0 = sext i8 %a to i64
  ret i64 %v0
}
