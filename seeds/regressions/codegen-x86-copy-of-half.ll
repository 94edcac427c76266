; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Cannot emit physreg copy instruction
; Frame:     llvm::TargetInstrInfo::lowerCopy
; Frame:     llvm::MachineFunctionPass::runOnFunction
; Frame:     in Post-RA pseudo instruction expansion pass

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define half @f(half %a) {
  %v0 = call half @llvm.fabs.f16(half %a)
  ret half %v0
}

declare half @llvm.fabs.f16(half)
