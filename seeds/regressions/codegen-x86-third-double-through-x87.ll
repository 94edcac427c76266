; RUN: llc < %s -O2
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns <double nan(0x7ff0000000000001), double nan(0x7ff0000000000001), double nan(0x7ff0000000000001)>
; Actual:    returns <double nan(0x7ff0000000000001), double nan(0x7ff0000000000001), double nan(0x7ff8000000000001)>
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <3 x double> @f() {
  ret <3 x double> splat (double +snan(0x1))
}
