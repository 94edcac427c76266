; RUN: llc < %s -O2
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float -1.0
; Expected:  returns float -0.0
; Actual:    returns float 0.0
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = frem nsz float %a, 1.000000e+00
  ret float %v0
}
