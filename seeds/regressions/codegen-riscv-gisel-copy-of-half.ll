; RUN: llc < %s -mattr=+zfh -O2 -global-isel -global-isel-abort=0
; Fails on: 20 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::TargetInstrInfo::lowerCopy
; Frame:     llvm::MachineFunctionPass::runOnFunction
; Frame:     in Post-RA pseudo instruction expansion pass

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define half @f(i1 %a, half %b) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  br label %b2

b2:
  %v0 = phi half [ 0.000000e+00, %b0 ], [ %b, %b1 ]
  store i8 0, ptr null, align 1
  ret half %v0
}
