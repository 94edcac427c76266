; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i4 -1
; Actual:    returns i4 7
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <1 x i4> @f() {
  %v0 = call <1 x i4> @llvm.vector.extract.v1i4.v2i4(<2 x i4> <i4 -1, i4 -1>, i64 0)
  %v1 = ashr <1 x i4> %v0, <i4 1>
  ret <1 x i4> %v1
}

declare <1 x i4> @llvm.vector.extract.v1i4.v2i4(<2 x i4>, i64)
