; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = half 1.0; %b = ptr mem0+64
; Expected:  leaves the bytes [00 3c 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define void @f(half %a, ptr %b) {
  store atomic half %a, ptr %b release, align 2
  ret void
}
