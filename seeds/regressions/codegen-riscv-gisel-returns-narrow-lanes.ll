; RUN: llc < %s -mattr=+v -O2 -global-isel -global-isel-abort=0 -verify-machineinstrs
; Fails on: 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    bad machine code: Element type of vectors must be the same
; Frame:     after IRTranslator

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <2 x i4> @f() {
  ret <2 x i4> zeroinitializer
}
