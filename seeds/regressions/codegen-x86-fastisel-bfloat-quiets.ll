; RUN: llc < %s -O0 -global-isel=0
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = bfloat nan(0xff81)
; Expected:  returns bfloat nan(0xff81)
; Actual:    returns bfloat nan(0xffc1)
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define bfloat @f(bfloat %a) {
  ret bfloat %a
}
