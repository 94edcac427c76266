; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v0 = call i8 @llvm.umin.i8(i8 %a, i8 range(i8 0, 6) 6) ; poison is born here: the value is outside its range

define i8 @f(i8 %a) {
  %v0 = call i8 @llvm.umin.i8(i8 6, i8 range(i8 0, 6) %a)
  ret i8 %v0
}

declare i8 @llvm.umin.i8(i8, i8)
