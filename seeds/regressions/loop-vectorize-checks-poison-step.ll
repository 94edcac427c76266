; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 poison
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %12, label %scalar.ph, label %vector.ph ; it branches on poison or undef

define void @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b1 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v5, %b1 ]
  %v2 = add i8 %v0, 1
  %v3 = shl i8 %v1, 1
  %v4 = ashr i8 %v3, 1
  %v5 = add i8 %v4, %a
  %v6 = icmp eq i8 %v0, -1
  br i1 %v6, label %b2, label %b1, !llvm.loop !0

b2:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
