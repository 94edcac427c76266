; RUN: llc < %s -O2
; Fails on: 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i32 -1
; Expected:  returns <i8 poison, i8 0>
; Actual:    returns <i8 -1, i8 -1>
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(i32 %a) {
  %v0 = trunc nuw i32 %a to i8
  %v1 = insertelement <2 x i8> zeroinitializer, i8 %v0, i32 0
  ret <2 x i8> %v1
}
