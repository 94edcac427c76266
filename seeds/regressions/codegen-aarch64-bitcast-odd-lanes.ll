; RUN: llc < %s -O2 -global-isel -global-isel-abort=0
; Fails on: 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::getDefSrcRegIgnoringCopies
; Frame:     llvm::Legalizer::legalizeMachineFunction
; Frame:     llvm::MachineFunctionPass::runOnFunction
; Frame:     in Legalizer

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <4 x i24> @f() {
  %v0 = bitcast <3 x i32> zeroinitializer to <4 x i24>
  ret <4 x i24> %v0
}
