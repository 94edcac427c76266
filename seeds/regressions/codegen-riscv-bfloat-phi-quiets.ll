; RUN: llc < %s -mattr=+f -O2
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 true
; Expected:  returns bfloat nan(0x7f81)
; Actual:    returns bfloat nan(0x7fc1)
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define bfloat @f(i1 %a) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  br label %b2

b2:
  %v0 = phi bfloat [ 0xR7F81, %b0 ], [ 0xR0000, %b1 ]
  ret bfloat %v0
}
