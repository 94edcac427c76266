; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19 20

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i8 0
; Actual:    returns i8 1

define i8 @f() {
  %v0 = zext i1 false to i8
  %v1 = zext i1 true to i8
  %v2 = zext i1 false to i8
  %v3 = zext i1 false to i8
  %v4 = call i8 @llvm.smin.i8(i8 %v0, i8 %v1)
  %v5 = call i8 @llvm.smin.i8(i8 %v2, i8 %v3)
  %v6 = call i8 @llvm.smin.i8(i8 %v4, i8 %v5)
  ret i8 %v6
}

declare i8 @llvm.smin.i8(i8, i8)
