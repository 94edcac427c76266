; RUN: llc < %s -mattr=+sve2 -O2
; Fails on: 19

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Cannot select: truncate
; Frame:     llvm::SelectionDAGISel::SelectCodeCommon
; Frame:     llvm::SelectionDAGISel::DoInstructionSelection
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

define void @f(<16 x float> %a, ptr %b) #0 {
  %v0 = fptrunc <16 x float> %a to <16 x bfloat>
  store <16 x bfloat> %v0, ptr %b, align 32
  ret void
}

attributes #0 = { vscale_range(2,4) }
