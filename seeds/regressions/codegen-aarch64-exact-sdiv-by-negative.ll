; RUN: llc < %s -O0 -global-isel=0
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns i32 -1
; Actual:    returns i32 1
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i32 @f() {
  %v0 = sdiv exact i32 1, -1
  ret i32 %v0
}
