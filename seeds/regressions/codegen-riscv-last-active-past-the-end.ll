; RUN: llc < %s -O2
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns float 0.0
; Actual:    returns float 1.6544852e-14
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define float @f() {
  %v0 = call float @llvm.experimental.vector.extract.last.active.v3f32(<3 x float> zeroinitializer, <3 x i1> <i1 true, i1 true, i1 true>, float 0.000000e+00)
  ret float %v0
}

declare float @llvm.experimental.vector.extract.last.active.v3f32(<3 x float>, <3 x i1>, float)
