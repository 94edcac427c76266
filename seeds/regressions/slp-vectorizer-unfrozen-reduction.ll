; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 poison
; Expected:  returns i1 false
; Actual:    returns i1 poison

define i1 @f(i8 %a) {
  %v0 = icmp eq i8 0, 0
  %v1 = icmp eq i8 0, 1
  %v2 = icmp eq i8 %a, 0
  %v3 = icmp eq i8 0, 0
  %v4 = select i1 %v0, i1 %v1, i1 false
  %v5 = select i1 %v4, i1 %v2, i1 false
  %v6 = and i1 %v5, %v3
  ret i1 %v6
}
