; RUN: opt < %s -passes=unify-loop-exits -S
; Fails on: 20 21 22 23

; Found by misfold: crash in unify-loop-exits, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::UnifyLoopExitsPass::run

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

define void @f() {
b0:
  br label %b1

b1:
  br i1 false, label %b4, label %b2

b2:
  switch i8 0, label %b3 [
    i8 0, label %b1
  ]

b3:
  unreachable

b4:
  ret void
}
