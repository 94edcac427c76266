; RUN: opt < %s -passes=indvars -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i1 false; %b = i8 0
; Expected:  returns
; Actual:    is undefined: division by zero
; At fault:  %0 = udiv i8 1, %b ; division by zero

define void @f(i1 %a, i8 %b) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v1, %b5 ]
  %v1 = add i8 %v0, 1
  br i1 %a, label %b3, label %b2

b2:
  ret void

b3:
  %v2 = urem i8 1, %b
  %v3 = icmp ult i8 %v2, %v0
  br i1 %v3, label %b5, label %b4

b4:
  ret void

b5:
  %v4 = icmp eq i8 %v1, 0
  br i1 %v4, label %b6, label %b1

b6:
  ret void
}
