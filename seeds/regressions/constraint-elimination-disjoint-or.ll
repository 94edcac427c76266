; RUN: opt < %s -passes=constraint-elimination -S
; Fails on: 18 19 20

; Found by misfold: miscompile in constraint-elimination, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i1 true
; Actual:    returns i1 poison
; At fault:  %v2 = or disjoint i1 %v1, true ; poison is born here: the operands are not disjoint

define i1 @f(i8 %a) {
  %v0 = icmp ne i8 %a, 0
  %v1 = icmp eq i8 %a, 0
  %v2 = or disjoint i1 %v1, %v0
  ret i1 %v2
}
