; RUN: llc < %s -mattr=+f -O2
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns float -0.0
; Actual:    returns float 0.0
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define float @f() {
  %v0 = fcmp ult float -0.000000e+00, 0.000000e+00
  %v1 = select i1 %v0, float 0.000000e+00, float -0.000000e+00
  ret float %v1
}
