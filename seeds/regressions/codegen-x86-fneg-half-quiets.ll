; RUN: llc < %s -O2
; Fails on: 19 20

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = half nan(0x7c01)
; Expected:  returns half nan(0xfc01)
; Actual:    returns half nan(0xfe01)
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define half @f(half %a) {
  %v0 = fneg half %a
  ret half %v0
}
