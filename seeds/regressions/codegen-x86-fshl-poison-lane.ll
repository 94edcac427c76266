; RUN: llc < %s -O2
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns <i8 poison, i8 0>
; Actual:    returns <i8 -1, i8 -1>
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f() {
  %v0 = call <2 x i8> @llvm.fshl.v2i8(<2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>, <2 x i8> <i8 poison, i8 0>)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.fshl.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
