; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = bfloat -1.0
; Expected:  returns bfloat -0.0
; Actual:    returns bfloat 0.0
; Seen:      natively, and under qemu-x86_64 too

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define bfloat @f(bfloat %a) {
  %v0 = fadd bfloat %a, 0xR0000
  %v1 = bitcast bfloat %v0 to i16
  %v2 = and i16 %v1, -32768
  %v3 = bitcast i16 %v2 to bfloat
  ret bfloat %v3
}
