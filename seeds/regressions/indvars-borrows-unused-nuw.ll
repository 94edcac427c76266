; RUN: opt < %s -passes='loop(indvars)' -S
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
  %v0 = phi i8 [ 1, %b0 ], [ %v3, %b1 ]
  %v1 = phi i8 [ 1, %b0 ], [ %v2, %b1 ]
  %v2 = add nuw i8 %v1, 1
  %v3 = add i8 %v0, 1
  %v4 = icmp ugt i8 %v0, 0
  br i1 %v4, label %b1, label %b2

b2:
  ret void
}
