; RUN: opt < %s -passes=gvn-hoist -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in gvn-hoist, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i8 -1
; Actual:    returns i8 poison
; At fault:  %v0 = call range(i8 0, -22) i8 @llvm.smax.i8(i8 -1, i8 -1) ; poison is born here: the value is outside its range

define i8 @f() {
b0:
  br i1 false, label %b1, label %b2

b1:
  %v0 = call range(i8 0, -22) i8 @llvm.smax.i8(i8 -1, i8 -1)
  ret i8 0

b2:
  %v1 = call i8 @llvm.smax.i8(i8 -1, i8 -1)
  ret i8 %v1
}

declare i8 @llvm.smax.i8(i8, i8)
