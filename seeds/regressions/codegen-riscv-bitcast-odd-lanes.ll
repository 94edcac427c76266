; RUN: llc < %s -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -O2 -global-isel -global-isel-abort=0
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns
; Expected:  makes call 1 as @h(i3 1, i3 2, i3 -4, i3 0)
; Actual:    makes call 1 as @h(i3 1, i3 1, i3 1, i3 0)
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f() {
  %v0 = bitcast <3 x i4> <i4 1, i4 1, i4 1> to <4 x i3>
  call void @h(<4 x i3> %v0)
  ret void
}

declare void @h(<4 x i3>)
