; RUN: llc < %s -O2
; Fails on: 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = bfloat nan(0x7f81)
; Expected:  returns bfloat 0.0
; Actual:    returns bfloat nan(0x7fc1)
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define bfloat @f(bfloat %a) {
  %v0 = call bfloat @llvm.maximumnum.bf16(bfloat %a, bfloat 0xR0000)
  ret bfloat %v0
}

declare bfloat @llvm.maximumnum.bf16(bfloat, bfloat)
