; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr poison; %b = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %found.conflict, label %scalar.ph, label %vector.ph ; it branches on poison or undef

define void @f(ptr %a, ptr %b) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b3 ]
  br i1 true, label %b3, label %b2

b2:
  %v1 = load float, ptr %a, align 4
  br label %b3

b3:
  store float 0.000000e+00, ptr %b, align 4
  %v2 = add i8 %v0, 1
  %v3 = icmp eq i8 %v2, 0
  br i1 %v3, label %b4, label %b1, !llvm.loop !0

b4:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 8}
