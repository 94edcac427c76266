; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 19 20 21

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i33 2
; Expected:  returns i33 1
; Actual:    returns i33 128
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define i33 @f(i33 %a) {
  %v0 = call i33 @llvm.cttz.i33(i33 %a, i1 false)
  ret i33 %v0
}

declare i33 @llvm.cttz.i33(i33, i1)
