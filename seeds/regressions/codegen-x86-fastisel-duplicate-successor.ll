; RUN: llc < %s -O0 -global-isel=0 -verify-machineinstrs
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    bad machine code: MBB has duplicate entries in its successor list.
; Frame:     after Instruction Selection

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
b0:
  switch i8 0, label %b1 [
    i8 0, label %b1
    i8 2, label %b1
  ]

b1:
  ret void
}
