; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 0; %b = i8 0
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v1 = call range(i8 8, 16) i8 @llvm.umin.i8(i8 %a, i8 %b.fr) ; poison is born here: the value is outside its range

define i8 @f(i8 %a, i8 %b) {
  %v0 = icmp ne i8 %a, 0
  %v1 = call range(i8 8, 16) i8 @llvm.umin.i8(i8 %a, i8 %b)
  %v2 = select i1 %v0, i8 %v1, i8 0
  ret i8 %v2
}

declare i8 @llvm.umin.i8(i8, i8)
