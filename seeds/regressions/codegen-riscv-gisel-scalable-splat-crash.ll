; RUN: llc < %s -mattr=+v -O2 -global-isel -global-isel-abort=0
; Fails on: 19

; Found by misfold: crash in codegen, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Invalid size request on a scalable vector.
; Frame:     llvm::CombinerHelper::matchExtractVecEltBuildVec
; Frame:     llvm::Combiner::combineMachineInstrs
; Frame:     llvm::MachineFunctionPass::runOnFunction
; Frame:     in RISCVPreLegalizerCombiner

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-unknown-linux-gnu"

define <vscale x 2 x float> @f(<vscale x 2 x float> %a) {
  %v0 = shufflevector <vscale x 2 x float> %a, <vscale x 2 x float> zeroinitializer, <vscale x 2 x i32> zeroinitializer
  ret <vscale x 2 x float> %v0
}
