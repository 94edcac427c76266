; RUN: opt < %s -passes=gvn -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in gvn, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 -2
; Expected:  returns i8 -2
; Actual:    returns i8 poison
; At fault:  %v0 = call range(i8 -1, -127) i8 @llvm.umin.i8(i8 %a, i8 -2) ; poison is born here: the value is outside its range

define i8 @f(i8 %a) {
  %v0 = call range(i8 -1, -127) i8 @llvm.umin.i8(i8 %a, i8 -2)
  %v1 = icmp eq i8 %a, -2
  %v2 = select i1 %v1, i8 -2, i8 %v0
  ret i8 %v2
}

declare i8 @llvm.umin.i8(i8, i8)
