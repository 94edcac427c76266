; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i1 false
; Actual:    returns i1 true
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define i1 @f() {
b0:
  %v0 = icmp slt i1 false, true
  %v1 = icmp eq i1 false, false
  %v2 = and i1 %v1, %v0
  br i1 %v2, label %b2, label %b1

b1:
  ret i1 false

b2:
  ret i1 true
}
