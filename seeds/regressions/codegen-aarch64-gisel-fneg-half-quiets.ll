; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 19

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = half nan(0x7c01)
; Expected:  returns half nan(0xfc01)
; Actual:    returns half nan(0xfe01)
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define half @f(half %a) {
  %v0 = fneg half %a
  ret half %v0
}
