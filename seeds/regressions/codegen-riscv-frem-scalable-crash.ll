; RUN: llc < %s -mattr=+v -O2
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Invalid size request on a scalable vector.
; Frame:     llvm::SelectionDAG::UnrollVectorOp
; Frame:     llvm::SelectionDAG::LegalizeVectors
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     in RISC-V DAG->DAG Pattern Instruction Selection

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <vscale x 2 x float> @f(<vscale x 2 x float> %a) {
  %v0 = frem <vscale x 2 x float> zeroinitializer, %a
  ret <vscale x 2 x float> %v0
}
