; RUN: opt < %s -passes=ipsccp -S
; Fails on: 19 22

; Found by misfold: crash in ipsccp, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    LLVM ERROR: Invalid size request on a scalable vector.
; Frame:     llvm::CodeMetrics::analyzeBasicBlock
; Frame:     llvm::FunctionSpecializer::run
; Frame:     llvm::IPSCCPPass::run

target triple = "i686-unknown-linux-gnu"

define void @f(<vscale x 2 x i8> %a) {
  %v0 = call i8 @llvm.vector.reduce.umax.nxv2i8(<vscale x 2 x i8> zeroinitializer)
  ret void
}

declare i8 @llvm.vector.reduce.umax.nxv2i8(<vscale x 2 x i8>)
