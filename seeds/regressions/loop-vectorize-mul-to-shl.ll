; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 22

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 1
; Expected:  returns i8 -128
; Actual:    returns i8 poison
; At fault:  %1 = shl nsw i8 %0, 7 ; poison is born here: it wraps as a signed number

define i8 @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b1 ]
  %v1 = mul nsw i8 %a, -128
  %v2 = add i8 %v0, 1
  %v3 = icmp eq i8 %v2, 0
  br i1 %v3, label %b2, label %b1, !llvm.loop !0

b2:
  ret i8 %v1
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
