; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns ptr mem0+64
; Actual:    returns ptr null
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define ptr @f(ptr %a) {
  %v0 = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 -1)
  ret ptr %v0
}

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)
