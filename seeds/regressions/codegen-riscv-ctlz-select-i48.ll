; RUN: llc < %s -O2
; Fails on: 17 18 19 20 21

; Found by misfold: miscompile in codegen, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i48 0
; Expected:  returns i48 0
; Actual:    returns i48 32
; Seen:      under qemu-riscv64

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define i48 @f(i48 %a) {
  %v0 = icmp eq i48 %a, 0
  %v1 = call i48 @llvm.ctlz.i48(i48 %a, i1 true)
  %v2 = select i1 %v0, i48 0, i48 %v1
  ret i48 %v2
}

declare i48 @llvm.ctlz.i48(i48, i1)
