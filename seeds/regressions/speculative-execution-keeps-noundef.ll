; RUN: opt < %s -passes=speculative-execution -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in speculative-execution, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v0 = call noundef range(i8 1, 127) i8 @llvm.fshl.i8(i8 0, i8 0, i8 0) ; poison is born here: the value is outside its range

define void @f() {
b0:
  br i1 false, label %b1, label %b2

b1:
  %v0 = call noundef range(i8 1, 127) i8 @llvm.fshl.i8(i8 0, i8 0, i8 0)
  br label %b2

b2:
  ret void
}

declare i8 @llvm.fshl.i8(i8, i8, i8)
