; RUN: opt < %s -passes=indvars -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  %v3 = add nuw i8 %v0, 1 ; poison is born here: it wraps as an unsigned number

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 1, %b0 ], [ %v3, %b2 ]
  %v1 = phi i8 [ 1, %b0 ], [ %v4, %b2 ]
  %v2 = icmp eq i8 %v1, 0
  br i1 %v2, label %b3, label %b2

b2:
  %v3 = add nsw i8 %v0, 1
  %v4 = add i8 %v1, 1
  br label %b1

b3:
  %v5 = phi i8 [ 0, %b1 ]
  ret void
}
