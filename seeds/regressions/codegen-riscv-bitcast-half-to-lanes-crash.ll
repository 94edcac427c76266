; RUN: llc < %s -mattr=+v -O2
; Fails on: 16 17 18 19 20 21

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::EVT::isExtendedVector
; Frame:     llvm::SelectionDAG::LegalizeVectors
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     in RISC-V DAG->DAG Pattern Instruction Selection

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <8 x i2> @f(i8 %a) {
  %v0 = extractelement <2 x half> zeroinitializer, i8 %a
  %v1 = bitcast half %v0 to <8 x i2>
  ret <8 x i2> %v1
}
