; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     call 1 returns
; Expected:  makes call 1 as @h(i8 0, i8 0, i8 0, i8 0)
; Actual:    makes call 1 as @h(i8 0, i8 20, i8 -72, i8 -64)
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f() {
  call void @h(<4 x i8> zeroinitializer)
  ret void
}

declare void @h(<4 x i8>)
