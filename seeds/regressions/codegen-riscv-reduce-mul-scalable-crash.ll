; RUN: llc < %s -mattr=+m,+a,+f,+d,+c,+v -target-abi=lp64d -O0 -global-isel=0 -relocation-model=pic
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Invalid size request on a scalable vector.
; Frame:     llvm::SelectionDAGBuilder::visitShuffleVector
; Frame:     llvm::SelectionDAGBuilder::visit
; Frame:     llvm::SelectionDAGISel::SelectBasicBlock
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     in RISC-V DAG->DAG Pattern Instruction Selection

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define void @f(<vscale x 2 x i8> %a) {
  %v0 = call i8 @llvm.vector.reduce.mul.nxv2i8(<vscale x 2 x i8> %a)
  ret void
}

declare i8 @llvm.vector.reduce.mul.nxv2i8(<vscale x 2 x i8>)
