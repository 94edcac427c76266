; RUN: llc < %s -O2
; Fails on: 19 20 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Cannot select: Constant
; Frame:     llvm::SelectionDAGISel::CannotYetSelect
; Frame:     llvm::SelectionDAGISel::SelectCodeCommon
; Frame:     llvm::SelectionDAGISel::DoInstructionSelection
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x float> @f(<2 x i1> %a) {
  %v0 = call <2 x float> @llvm.experimental.vector.compress.v2f32(<2 x float> zeroinitializer, <2 x i1> %a, <2 x float> zeroinitializer)
  ret <2 x float> %v0
}

declare <2 x float> @llvm.experimental.vector.compress.v2f32(<2 x float>, <2 x i1>, <2 x float>)
