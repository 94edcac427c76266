; RUN: llc < %s -mattr=+v -O2
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = <float 0.0, float 0.0, float 0.0, float -1.0>
; Expected:  returns float -0.0
; Actual:    returns float 0.0
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define float @f(<vscale x 2 x float> %a) {
  %v0 = call float @llvm.vector.reduce.fmul.nxv2f32(float 0.000000e+00, <vscale x 2 x float> %a)
  ret float %v0
}

declare float @llvm.vector.reduce.fmul.nxv2f32(float, <vscale x 2 x float>)
