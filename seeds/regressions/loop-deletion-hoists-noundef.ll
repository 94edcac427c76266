; RUN: opt < %s -passes='loop(loop-deletion)' -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in loop-deletion, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 poison
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v0 = call noundef i8 @llvm.ctlz.i8(i8 %a, i1 false) ; a noundef value is poison or undef

define void @f(i8 %a) {
b0:
  br label %b1

b1:
  br i1 true, label %b3, label %b2

b2:
  %v0 = call noundef i8 @llvm.ctlz.i8(i8 %a, i1 false)
  %v1 = icmp eq i8 0, 0
  br i1 %v1, label %b3, label %b1

b3:
  ret void
}

declare i8 @llvm.ctlz.i8(i8, i1)
