; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 18 19 20 21

; Found by misfold: miscompile in loop-vectorize, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns; seed 48425
; Expected:  makes call 1 as @h(i8 0)
; Actual:    makes call 1 as @h(i8 -59)
; At fault:  call void @h(i8 %v3.lcssa) ; this call differs

@g = external global i32

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b1 ]
  %v1 = phi ptr [ @g, %b0 ], [ %v4, %b1 ]
  %v2 = add i8 %v0, 1
  %v3 = load i8, ptr getelementptr (i8, ptr @g, i64 2), align 1
  %v4 = getelementptr i8, ptr %v1, i32 1
  %v5 = icmp ult i8 %v2, 2
  br i1 %v5, label %b1, label %b2, !llvm.loop !0

b2:
  call void @h(i8 %v3)
  ret void
}

declare void @h(i8)

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.vectorize.width", i32 8}
!2 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
