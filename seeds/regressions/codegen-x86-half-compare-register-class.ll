; RUN: llc < %s -O2 -verify-machineinstrs
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    bad machine code: Illegal virtual register for instruction
; Frame:     after Greedy Register Allocator

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(half %a) {
b0:
  %v0 = fcmp oeq half %a, 0xH0000
  br i1 %v0, label %b2, label %b1

b1:
  ret i1 false

b2:
  ret i1 %v0
}
