; RUN: opt < %s -passes=indvars -S
; Fails on: 15 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i1 false; %b = i8 0
; Expected:  returns
; Actual:    loops for ever

define void @f(i1 %a, i8 %b) {
b0:
  %v0 = select i1 %a, i8 0, i8 0
  br label %b1

b1:
  %v1 = phi i8 [ 0, %b0 ], [ %v2, %b3 ]
  %v2 = add i8 %v1, 1
  %v3 = icmp ult i8 %v1, %b
  br i1 %v3, label %b3, label %b2

b2:
  ret void

b3:
  %v4 = urem i8 1, %v0
  %v5 = icmp ne i8 %v1, %v4
  br i1 %v5, label %b1, label %b4

b4:
  ret void
}
