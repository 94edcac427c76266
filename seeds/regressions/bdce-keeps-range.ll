; RUN: opt < %s -passes=bdce -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in bdce, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 1
; Expected:  returns i8 -2
; Actual:    returns i8 poison
; At fault:  %v0 = call range(i8 7, -1) i8 @llvm.fshr.i8(i8 0, i8 0, i8 1) ; poison is born here: the value is outside its range

define i8 @f(i8 %a) {
  %v0 = call range(i8 7, -1) i8 @llvm.fshr.i8(i8 %a, i8 0, i8 1)
  %v1 = or i8 %v0, -2
  ret i8 %v1
}

declare i8 @llvm.fshr.i8(i8, i8, i8)
