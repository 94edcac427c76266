; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem1+64; seed 25549
; Expected:  leaves the bytes [00 00 00 00 00 00 8c 7e] at mem1+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem1+64
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) {
  store i48 0, ptr %a, align 4
  ret void
}
