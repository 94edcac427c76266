; RUN: llc < %s -mattr=+sve -O2
; Fails on: 17 18 19

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Do not know how to split this operator's operand!
; Frame:     llvm::SelectionDAG::LegalizeTypes
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     llvm::SelectionDAGISelLegacy::runOnMachineFunction
; Frame:     in AArch64 Instruction Selection

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i64> @f() {
  %v0 = shufflevector <2 x i64> zeroinitializer, <2 x i64> zeroinitializer, <2 x i32> zeroinitializer
  %v1 = shufflevector <2 x i64> %v0, <2 x i64> %v0, <2 x i32> <i32 0, i32 1>
  %v2 = insertelement <2 x i64> %v1, i64 0, i8 0
  ret <2 x i64> %v2
}
