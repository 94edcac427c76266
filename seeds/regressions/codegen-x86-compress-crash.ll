; RUN: llc < %s -mcpu=x86-64-v4 -O2
; Fails on: 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::ISD::getVecReduceBaseOpcode
; Frame:     llvm::SelectionDAG::LegalizeTypes
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     llvm::SelectionDAGISel::SelectAllBasicBlocks
; Frame:     llvm::SelectionDAGISel::runOnMachineFunction
; Frame:     in X86 DAG->DAG Instruction Selection

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <8 x i8> @f(<8 x i1> %a) {
  %v0 = call <8 x i8> @llvm.experimental.vector.compress.v8i8(<8 x i8> zeroinitializer, <8 x i1> %a, <8 x i8> zeroinitializer)
  ret <8 x i8> %v0
}

declare <8 x i8> @llvm.experimental.vector.compress.v8i8(<8 x i8>, <8 x i1>, <8 x i8>)
