; RUN: opt < %s -passes=loop-unroll-and-jam -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in loop-unroll-and-jam, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [00 00 00 00 00 00 00 01] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64

define void @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i1 [ true, %b0 ], [ false, %b3 ]
  %v1 = phi i8 [ 0, %b0 ], [ 1, %b3 ]
  br label %b2

b2:
  %v2 = phi i1 [ true, %b1 ], [ false, %b2 ]
  %v3 = phi i8 [ 0, %b1 ], [ 1, %b2 ]
  %v4 = getelementptr [6 x i8], ptr %a, i8 %v1, i8 %v3
  %v5 = getelementptr [6 x i8], ptr %v4, i8 %v3, i8 %v1
  store i8 %v1, ptr %v5, align 1
  br i1 %v2, label %b2, label %b3

b3:
  br i1 %v0, label %b1, label %b4, !llvm.loop !0

b4:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll_and_jam.count", i32 3}
