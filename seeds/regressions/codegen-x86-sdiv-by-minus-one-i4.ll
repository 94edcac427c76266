; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = <i4 1, i4 0>
; Expected:  returns i4 -1
; Actual:    returns i4 0
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <1 x i4> @f(<2 x i4> %a) {
  %v0 = sdiv <2 x i4> %a, splat (i4 -1)
  %v1 = shufflevector <2 x i4> %v0, <2 x i4> zeroinitializer, <1 x i32> zeroinitializer
  ret <1 x i4> %v1
}
