; RUN: opt < %s -passes=aggressive-instcombine -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: crash in aggressive-instcombine, with LLVM 22.1.8.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::TruncInstCombine::ReduceExpressionGraph
; Frame:     llvm::TruncInstCombine::run
; Frame:     llvm::AggressiveInstCombinePass::run

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i16 [ 0, %b0 ], [ %v2, %b2 ]
  %v1 = trunc i16 %v0 to i8
  ret void

b2:
  %v2 = add i16 %v2, 0
  br label %b1
}
