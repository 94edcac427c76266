; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in loop-vectorize, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 53811
; Expected:  leaves the bytes [95 09 95 09 95 5c 16 b3] at mem0+64
; Actual:    leaves the bytes [95 09 95 09 12 5c 16 b3] at mem0+64

define void @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v5, %b1 ]
  %v1 = getelementptr i8, ptr %a, i8 %v0
  %v2 = load i8, ptr %v1, align 1
  %v3 = add i8 %v0, 2
  %v4 = getelementptr i8, ptr %a, i8 %v3
  store i8 %v2, ptr %v4, align 1
  %v5 = add i8 %v0, 1
  %v6 = icmp ult i8 %v5, 3
  br i1 %v6, label %b1, label %b2, !llvm.loop !0

b2:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 2}
!2 = !{!"llvm.loop.interleave.count", i32 2}
