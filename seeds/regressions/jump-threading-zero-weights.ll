; RUN: opt < %s -passes=jump-threading -S
; Fails on: 23

; Found by misfold: crash in jump-threading, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGFPE
; Frame:     llvm::BranchProbability::getBranchProbability
; Frame:     llvm::JumpThreadingPass::tryToUnfoldSelectInCurrBB
; Frame:     llvm::JumpThreadingPass::processBlock
; Frame:     llvm::JumpThreadingPass::runImpl
; Frame:     llvm::JumpThreadingPass::run

define void @f(i1 %a) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  ret void

b2:
  %v0 = phi i8 [ 0, %b0 ]
  %v1 = icmp eq i8 %v0, 0
  %v2 = select i1 %v1, i8 0, i8 0, !prof !0
  ret void
}

!0 = !{!"branch_weights", i32 0, i32 0}
