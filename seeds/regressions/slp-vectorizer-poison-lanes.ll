; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19

; Found by misfold: crash in slp-vectorizer, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::slpvectorizer::BoUpSLP::processBuildVector
; Frame:     llvm::slpvectorizer::BoUpSLP::vectorizeTree
; Frame:     llvm::slpvectorizer::BoUpSLP::vectorizeOperand
; Frame:     llvm::slpvectorizer::BoUpSLP::vectorizeTree
; Frame:     llvm::SLPVectorizerPass::vectorizeStoreChain

target triple = "x86_64-unknown-linux-gnu"

define void @f() {
  %v0 = extractelement <2 x i16> <i16 poison, i16 poison>, i8 0
  %v1 = getelementptr i8, ptr null, i64 2
  %v2 = getelementptr i8, ptr null, i64 4
  %v3 = getelementptr i8, ptr null, i64 6
  store i16 %v0, ptr null, align 2
  store i16 %v0, ptr %v1, align 2
  store i16 %v0, ptr %v2, align 2
  store i16 %v0, ptr %v3, align 2
  ret void
}
