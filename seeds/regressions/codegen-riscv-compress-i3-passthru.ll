; RUN: llc < %s -O2
; Fails on: 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i1 false, i1 false>
; Expected:  returns <i4 1, i4 1>
; Actual:    returns <i4 1, i4 0>
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <2 x i4> @f(<2 x i1> %a) {
  %v0 = call <2 x i4> @llvm.experimental.vector.compress.v2i4(<2 x i4> zeroinitializer, <2 x i1> %a, <2 x i4> <i4 1, i4 1>)
  ret <2 x i4> %v0
}

declare <2 x i4> @llvm.experimental.vector.compress.v2i4(<2 x i4>, <2 x i1>, <2 x i4>)
