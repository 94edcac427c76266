; RUN: llc < %s -O2
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns <i4 0, i4 -8, i4 -1, i4 3>
; Actual:    returns <i4 0, i4 0, i4 0, i4 0>
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <4 x i4> @f() {
  %v0 = bitcast bfloat 0xR3F80 to <4 x i4>
  ret <4 x i4> %v0
}
