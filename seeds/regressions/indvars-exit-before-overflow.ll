; RUN: opt < %s -passes=indvars -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    loops for ever

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 112, %b0 ], [ %v1, %b1 ]
  %v1 = add nsw i8 %v0, -48
  %v2 = icmp slt i8 %v0, -96
  br i1 %v2, label %b2, label %b1

b2:
  ret void
}
