; RUN: llc < %s -O2
; Fails on: 15 16 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float inf
; Expected:  returns float 3.4028235e38
; Actual:    returns float inf
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = fcmp oge float %a, f0x7F7FFFFF
  %v1 = select nnan ninf i1 %v0, float f0x7F7FFFFF, float %a
  ret float %v1
}
