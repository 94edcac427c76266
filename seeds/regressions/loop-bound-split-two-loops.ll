; RUN: opt < %s -passes=loop-bound-split -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: crash in loop-bound-split, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::LoopBoundSplitPass::run

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v1, %b1 ]
  %v1 = add i8 %v0, 1
  br i1 false, label %b1, label %b2

b2:
  %v2 = icmp eq i8 %v1, 0
  br i1 %v2, label %b3, label %b2

b3:
  ret void
}
