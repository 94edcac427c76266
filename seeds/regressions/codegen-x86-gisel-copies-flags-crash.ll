; RUN: llc < %s -mcpu=x86-64 -O2 -global-isel -global-isel-abort=0
; Fails on: 17 18 19 20 21

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Unable to copy EFLAGS physical register!
; Frame:     llvm::TargetInstrInfo::lowerCopy
; Frame:     llvm::MachineFunctionPass::runOnFunction
; Frame:     in Post-RA pseudo instruction expansion pass

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define { i8, i1 } @f() {
  %v0 = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 0, i8 0)
  ret { i8, i1 } %v0
}

declare { i8, i1 } @llvm.uadd.with.overflow.i8(i8, i8)
