; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i8 0
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v1 = call noundef range(i8 0, 9) i8 @llvm.ctlz.i8(i8 %a, i1 true) ; poison is born here: the operand is one that the call rules out

define i8 @f(i8 %a) {
  %v0 = icmp ne i8 %a, 0
  %v1 = call noundef i8 @llvm.ctlz.i8(i8 %a, i1 false)
  %v2 = select i1 %v0, i8 %v1, i8 0
  ret i8 %v2
}

declare i8 @llvm.ctlz.i8(i8, i1)
