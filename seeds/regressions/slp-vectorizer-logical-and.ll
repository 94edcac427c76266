; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 17 19

; Found by misfold: crash in slp-vectorizer, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::Instruction::getFunction
; Frame:     llvm::verifyModule

define i1 @f() {
  %v0 = icmp eq i8 0, 0
  %v1 = icmp eq i8 0, 0
  %v2 = icmp eq i8 0, 0
  %v3 = icmp eq i8 0, 0
  %v4 = add i1 %v0, false
  %v5 = add i1 %v1, false
  %v6 = add i1 %v2, false
  %v7 = add i1 %v3, false
  %v8 = select i1 %v4, i1 %v5, i1 false
  %v9 = select i1 %v8, i1 %v6, i1 false
  %v10 = select i1 %v9, i1 %v7, i1 false
  %v11 = select i1 %v10, i1 %v3, i1 false
  %v12 = select i1 %v11, i1 %v3, i1 false
  %v13 = select i1 %v12, i1 %v3, i1 false
  %v14 = select i1 %v13, i1 %v3, i1 false
  ret i1 %v14
}
