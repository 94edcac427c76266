; RUN: llc < %s -O2
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = float -1.0
; Expected:  returns float -0.0
; Actual:    returns float 0.0
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = fadd nsz float %a, 1.000000e+00
  %v1 = fsub float -0.000000e+00, %v0
  ret float %v1
}
