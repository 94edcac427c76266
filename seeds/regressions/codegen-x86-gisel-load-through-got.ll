; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 21 22

; Found by misfold: miscompile in codegen, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i8 0
; Actual:    traps on an access to the address 0xc
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = external global i8

define i8 @f() {
  %v0 = load i8, ptr @g, align 1
  ret i8 %v0
}
