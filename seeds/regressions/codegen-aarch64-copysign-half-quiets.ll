; RUN: llc < %s -O2
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = half nan(0x7c01)
; Expected:  returns half nan(0x7c01)
; Actual:    returns half nan(0x7e01)
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define half @f(half %a) {
  %v0 = call half @llvm.copysign.f16(half %a, half %a)
  ret half %v0
}

declare half @llvm.copysign.f16(half, half)
