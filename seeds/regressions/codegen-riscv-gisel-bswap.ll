; RUN: llc < %s -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -O2 -global-isel -global-isel-abort=0
; Fails on: 18 19 20 21 22

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i64 -72057594037927937
; Actual:    returns i64 -1
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define i64 @f() {
  %v0 = call i64 @llvm.bswap.i64(i64 -2)
  ret i64 %v0
}

declare i64 @llvm.bswap.i64(i64)
