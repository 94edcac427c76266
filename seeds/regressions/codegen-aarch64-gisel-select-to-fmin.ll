; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = float -0.0
; Expected:  returns float 0.0
; Actual:    returns float -0.0
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = fcmp oge float %a, 0.000000e+00
  %v1 = select i1 %v0, float 0.000000e+00, float %a
  ret float %v1
}
