; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i8 8
; Actual:    returns i8 -22
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(i8 %a) {
  %v0 = sub nuw i8 0, %a
  %v1 = call i8 @llvm.ctlz.i8(i8 %v0, i1 false)
  ret i8 %v1
}

declare i8 @llvm.ctlz.i8(i8, i1)
