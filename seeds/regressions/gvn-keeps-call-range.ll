; RUN: opt < %s -passes=gvn -S
; Fails on: 19

; Found by misfold: miscompile in gvn, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v0 = call range(i8 3, 0) i8 @llvm.abs.i8(i8 %a, i1 false) ; poison is born here: the value is outside its range

define i8 @f(i8 %a) {
  %v0 = call range(i8 3, 0) i8 @llvm.abs.i8(i8 %a, i1 false)
  %v1 = call i8 @llvm.abs.i8(i8 %a, i1 false)
  ret i8 %v1
}

declare i8 @llvm.abs.i8(i8, i1)
