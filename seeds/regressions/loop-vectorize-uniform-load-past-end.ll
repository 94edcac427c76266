; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns i8 0
; Actual:    is undefined: the pointer is poison or undef
; At fault:  %3 = sub nuw i8 2, -6 ; poison is born here: it wraps as an unsigned number

define i8 @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 2, %b0 ], [ %v5, %b1 ]
  %v1 = getelementptr i8, ptr %a, i8 %v0
  %v2 = sub nuw i8 2, %v0
  %v3 = getelementptr i8, ptr %v1, i8 %v2
  %v4 = load i8, ptr %v3, align 1
  %v5 = add i8 %v0, -1
  %v6 = icmp ne i8 %v5, 0
  br i1 %v6, label %b1, label %b2, !llvm.loop !0

b2:
  ret i8 %v4
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 8}
!2 = !{!"llvm.loop.interleave.count", i32 2}
