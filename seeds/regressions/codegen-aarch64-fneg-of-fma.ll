; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 15.0.6.
; Function:  @f
; Input:     %a = float -1.0
; Expected:  returns float -0.0
; Actual:    returns float 0.0
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = call float @llvm.fma.f32(float %a, float %a, float %a)
  %v1 = fneg float %v0
  ret float %v1
}

declare float @llvm.fma.f32(float, float, float)
