; RUN: llc < %s -mattr=+zfh -O2
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns <half 0.0, half 0.0, half 0.0>
; Actual:    jumps to the address 0x1f007ffef0
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <3 x half> @f() #0 {
  %v0 = call <3 x half> @llvm.rint.v3f16(<3 x half> zeroinitializer)
  ret <3 x half> %v0
}

declare <3 x half> @llvm.rint.v3f16(<3 x half>)

attributes #0 = { optsize }
