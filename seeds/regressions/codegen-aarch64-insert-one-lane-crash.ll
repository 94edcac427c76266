; RUN: llc < %s -O2
; Fails on: 15 16 17 18 19

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Don't know how to widen the operands for INSERT_SUBVECTOR
; Frame:     llvm::SelectionDAG::LegalizeTypes
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     llvm::SelectionDAGISelLegacy::runOnMachineFunction
; Frame:     in AArch64 Instruction Selection

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i8> @f() {
  %v0 = call <2 x i8> @llvm.vector.insert.v2i8.v1i8(<2 x i8> zeroinitializer, <1 x i8> zeroinitializer, i64 0)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.vector.insert.v2i8.v1i8(<2 x i8>, <1 x i8>, i64)
