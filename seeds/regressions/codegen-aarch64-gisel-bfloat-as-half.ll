; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = bfloat -4.1704528e37
; Expected:  returns bfloat -4.1704528e37
; Actual:    returns bfloat nan(0xfffb)
; Seen:      under qemu-aarch64

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define bfloat @f(bfloat %a) {
  %v0 = fadd bfloat %a, 0xR0000
  ret bfloat %v0
}
