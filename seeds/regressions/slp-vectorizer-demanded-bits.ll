; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19

; Found by misfold: crash in slp-vectorizer, with LLVM 19.1.7.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::DemandedBits::performAnalysis
; Frame:     llvm::DemandedBits::getDemandedBits
; Frame:     llvm::slpvectorizer::BoUpSLP::computeMinimumValueSizes
; Frame:     llvm::SLPVectorizerPass::tryToVectorizeList
; Frame:     llvm::SLPVectorizerPass::vectorizeInsertElementInst

define i1 @f(i8 %a) {
  %v0 = call i8 @llvm.smin.i8(i8 0, i8 0)
  %v1 = call i8 @llvm.smin.i8(i8 0, i8 1)
  %v2 = icmp eq i8 0, 0
  %v3 = icmp eq i8 0, 0
  %v4 = icmp ugt i8 %v0, %a
  %v5 = icmp ugt i8 %v1, 0
  %v6 = mul i1 %v2, %v5
  %v7 = mul i1 %v3, false
  %v8 = mul i1 %v4, false
  %v9 = mul i1 %v5, false
  %v10 = or i1 %v6, %v7
  %v11 = or i1 %v8, %v10
  %v12 = or i1 %v11, %v9
  %v13 = or i1 %v12, %v3
  %v14 = or i1 %v13, %v3
  %v15 = or i1 %v14, %v3
  %v16 = or i1 %v15, %v3
  ret i1 %v16
}

declare i8 @llvm.smin.i8(i8, i8)
