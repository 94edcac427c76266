; RUN: llc < %s -O2
; Fails on: 15 16 17 18

; Found by misfold: miscompile in codegen, with LLVM 17.0.6.
; Function:  @f
; Input:     %a = fp128 0.0
; Expected:  returns fp128 nan
; Actual:    returns fp128 bits(0x4d3b9f6d5b7b91d454361dbffbb7c93a)
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define fp128 @f(fp128 %a) {
  %v0 = frem fp128 %a, 0xL00000000000000000000000000000000
  ret fp128 %v0
}
