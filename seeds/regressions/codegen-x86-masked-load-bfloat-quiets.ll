; RUN: llc < %s -O2
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i1 false, i1 false>
; Expected:  returns <bfloat nan(0x7fbf), bfloat nan(0x7fbf)>
; Actual:    returns <bfloat nan(0x7fff), bfloat nan(0x7fff)>
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x bfloat> @f(<2 x i1> %a) {
  %v0 = call <2 x bfloat> @llvm.masked.load.v2bf16.p0(ptr null, <2 x i1> %a, <2 x bfloat> <bfloat 0xR7FBF, bfloat 0xR7FBF>)
  ret <2 x bfloat> %v0
}

declare <2 x bfloat> @llvm.masked.load.v2bf16.p0(ptr, <2 x i1>, <2 x bfloat>)
