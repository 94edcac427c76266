; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns
; Expected:  makes call 1 as @h(i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false)
; Actual:    makes call 1 as @h(i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 true)
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f() {
  call void @h({ <8 x i8>, <8 x i1> } zeroinitializer)
  ret void
}

declare void @h({ <8 x i8>, <8 x i1> })
