; RUN: opt < %s -passes=scalarizer -S
; Fails on: 15 16 18 21

; Found by misfold: crash in scalarizer, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::Value::doRAUW
; Frame:     llvm::ScalarizerPass::run

define i1 @f() {
  %v0 = extractelement <8 x i1> zeroinitializer, i8 -1
  ret i1 %v0
}
