; RUN: opt < %s -passes=indvars -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in indvars, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 poison
; Expected:  returns i8 0
; Actual:    is undefined: the divisor is poison or undef
; At fault:  %0 = udiv i8 1, %v0 ; the divisor is poison or undef

define i8 @f(i8 %a) {
b0:
  %v0 = or i8 %a, 1
  br label %b1

b1:
  br i1 false, label %b2, label %b3

b2:
  %v1 = udiv i8 1, %v0
  br i1 false, label %b1, label %b3

b3:
  %v2 = phi i8 [ 0, %b1 ], [ %v1, %b2 ]
  ret i8 %v2
}
