; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i8 0, i8 0, i8 0, i8 0, i1 false, i1 false, i1 true, i1 false>; call 1 returns
; Expected:  makes call 1 as @h(i8 0, i8 0, i8 0, i8 0, i1 false, i1 false, i1 true, i1 false)
; Actual:    makes call 1 as @h(i8 0, i8 0, i8 0, i8 0, i1 false, i1 false, i1 false, i1 false)
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f({ <4 x i8>, <4 x i1> } %a) {
  call void @h({ <4 x i8>, <4 x i1> } %a)
  ret void
}

declare void @h({ <4 x i8>, <4 x i1> })
