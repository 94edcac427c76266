; RUN: opt < %s -passes=indvars -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 true
; Expected:  returns i1 true
; Actual:    returns i1 false

define i1 @f(i1 range(i1 -1, 0) %a) {
b0:
  br label %b1

b1:
  %v0 = phi i1 [ false, %b0 ], [ true, %b1 ]
  %v1 = icmp sgt i1 %v0, %a
  br i1 false, label %b1, label %b2

b2:
  ret i1 %v1
}
