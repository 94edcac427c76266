; RUN: opt < %s -passes=unify-loop-exits -S
; Fails on: 20 21 22

; Found by misfold: crash in unify-loop-exits, with LLVM 22.1.8.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::Value::getName
; Frame:     llvm::SplitCallBrEdge
; Frame:     llvm::UnifyLoopExitsPass::run

define void @f() personality ptr @h {
b0:
  br label %b1

b1:
  invoke void @h1() to label %b1 unwind label %b2

b2:
  %v0 = landingpad { ptr, i8 } cleanup
  ret void
}

declare void @h()

declare void @h1()
