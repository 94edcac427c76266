; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22 23

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 poison; %b = i1 true; %c = ptr mem0+64
; Expected:  returns i1 false
; Actual:    returns i1 poison

define i1 @f(i8 %a, i1 %b, ptr %c) {
  %v0 = icmp eq i8 %a, 0
  %v1 = select i1 false, i1 %v0, i1 false
  %v2 = select i1 %b, i1 %v1, i1 false
  %v3 = and i1 %v2, %b
  ret i1 %v3
}
