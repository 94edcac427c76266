; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 23

; Found by misfold: crash in slp-vectorizer, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::slpvectorizer::BoUpSLP::buildTreeRec
; Frame:     llvm::SLPVectorizerPass::tryToVectorizeList
; Frame:     llvm::SLPVectorizerPass::tryToVectorize
; Frame:     llvm::SLPVectorizerPass::vectorizeRootInstruction
; Frame:     llvm::SLPVectorizerPass::vectorizeChainsInBlock

define i1 @f() {
  %v0 = zext i1 false to i8
  %v1 = add i8 %v0, 0
  %v2 = icmp eq i8 %v0, 0
  %v3 = icmp eq i8 %v1, %v1
  %v4 = add i1 %v2, %v3
  ret i1 %v4
}
