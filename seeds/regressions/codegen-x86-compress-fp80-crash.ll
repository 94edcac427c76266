; RUN: llc < %s -O2
; Fails on: 19 20 21 22 23

; Found by misfold: crash in codegen, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::VectorType::get
; Frame:     llvm::EVT::getExtendedVectorVT
; Frame:     llvm::TargetLowering::expandVECTOR_COMPRESS
; Frame:     llvm::SelectionDAG::LegalizeTypes
; Frame:     llvm::SelectionDAGISel::CodeGenAndEmitDAG
; Frame:     in X86 DAG->DAG Instruction Selection

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x x86_fp80> @f(<2 x i1> %a, <2 x x86_fp80> %b) {
  %v0 = call <2 x x86_fp80> @llvm.experimental.vector.compress.v2f80(<2 x x86_fp80> zeroinitializer, <2 x i1> %a, <2 x x86_fp80> %b)
  ret <2 x x86_fp80> %v0
}

declare <2 x x86_fp80> @llvm.experimental.vector.compress.v2f80(<2 x x86_fp80>, <2 x i1>, <2 x x86_fp80>)
