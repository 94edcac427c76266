; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 -1
; Expected:  returns i8 0
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v2 = call noundef range(i8 0, -128) i8 @llvm.fshl.i8(i8 1, i8 1, i8 %a) ; poison is born here: the value is outside its range

define i8 @f(i8 %a) {
  %v0 = icmp eq i8 %a, -1
  %v1 = select i1 %v0, i8 0, i8 1
  %v2 = call noundef range(i8 0, -128) i8 @llvm.fshl.i8(i8 %v1, i8 1, i8 %a)
  %v3 = select i1 %v0, i8 0, i8 %v2
  ret i8 %v3
}

declare i8 @llvm.fshl.i8(i8, i8, i8)
