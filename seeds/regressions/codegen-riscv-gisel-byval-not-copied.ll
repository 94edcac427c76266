; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 18 19

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 20560
; Expected:  leaves the bytes [0b 9f 35 80 37 09 b7 f5] at mem0+64
; Actual:    leaves the bytes [00 9f 35 80 37 09 b7 f5] at mem0+64
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f(ptr %a) {
  call void @f1(ptr byval([16 x i8]) %a)
  ret void
}

define void @f1(ptr byval([16 x i8]) %a) {
  store i8 0, ptr %a, align 1
  ret void
}
