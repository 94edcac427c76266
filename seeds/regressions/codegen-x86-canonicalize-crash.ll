; RUN: llc < %s -mcpu=x86-64 -O2
; Fails on: 15 16 17 18 19

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Cannot select: fcanonicalize
; Frame:     llvm::SelectionDAGISel::SelectCodeCommon
; Frame:     llvm::SelectionDAGISel::DoInstructionSelection
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f() {
  %v0 = call float @llvm.canonicalize.f32(float 0.000000e+00)
  ret float %v0
}

declare float @llvm.canonicalize.f32(float)
