; RUN: opt < %s -passes=indvars -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 poison; %b = i8 1
; Expected:  returns i8 0
; Actual:    returns i8 poison

define i8 @f(i8 %a, i8 %b) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v3, %b1 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v2, %b1 ]
  %v2 = add i8 %v1, %a
  %v3 = add i8 %v0, 1
  %v4 = icmp ne i8 %v3, %b
  br i1 %v4, label %b1, label %b2

b2:
  ret i8 %v1
}
