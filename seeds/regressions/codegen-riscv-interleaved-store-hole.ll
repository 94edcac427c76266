; RUN: llc < %s -mattr=+v -O2
; Fails on: 17 18 19 20

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [00 poison 00 01 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f(ptr %a) {
  %v0 = shufflevector <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>, <4 x i32> <i32 0, i32 poison, i32 1, i32 3>
  store <4 x i8> %v0, ptr %a, align 4
  ret void
}
