; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in codegen, with LLVM 17.0.6.
; Function:  @f
; Input:     %a = float nan(0xff800001)
; Expected:  returns float 0.0
; Actual:    returns float nan(0xffc00001)
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a) {
  %v0 = fcmp ugt float %a, 0.000000e+00
  %v1 = select i1 %v0, float 0.000000e+00, float %a
  ret float %v1
}
