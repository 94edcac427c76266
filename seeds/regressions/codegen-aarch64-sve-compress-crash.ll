; RUN: llc < %s -mattr=+sve2 -O2
; Fails on: 19 20 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     in AArch64 Instruction Selection

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <8 x float> @f(<8 x i1> %a, <8 x float> %b) #0 {
  %v0 = call <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float> zeroinitializer, <8 x i1> %a, <8 x float> %b)
  ret <8 x float> %v0
}

declare <8 x float> @llvm.experimental.vector.compress.v8f32(<8 x float>, <8 x i1>, <8 x float>)

attributes #0 = { vscale_range(4,4) }
