; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns float 1.0
; Actual:    returns float 0.0
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <1 x float> @f() {
  %v0 = call <1 x float> @llvm.experimental.vector.compress.v1f32(<1 x float> <float 1.000000e+00>, <1 x i1> <i1 true>, <1 x float> zeroinitializer)
  ret <1 x float> %v0
}

declare <1 x float> @llvm.experimental.vector.compress.v1f32(<1 x float>, <1 x i1>, <1 x float>)
