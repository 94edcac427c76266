; RUN: llc < %s -O2
; Fails on: 15

; Found by misfold: miscompile in codegen, with LLVM 15.0.6.
; Function:  @f
; Input:     %a = i1 false; %b = ptr mem0+64
; Expected:  leaves the bytes [01 7c 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [01 7e 00 00 00 00 00 00] at mem0+64
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define void @f(i1 %a, ptr %b) {
  %v0 = select i1 %a, half 0xH0000, half 0xH7C01
  store half %v0, ptr %b, align 2
  ret void
}
