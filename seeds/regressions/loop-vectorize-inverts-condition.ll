; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 0; call 1 returns
; Expected:  makes call 1 as @h(i1 true)
; Actual:    makes call 1 as @h(i1 false)
; At fault:  call void @h(i1 %predphi) ; this call differs

define i8 @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v5, %b3 ]
  %v1 = icmp eq i8 %a, 0
  br i1 %v1, label %b3, label %b2

b2:
  %v2 = load i8, ptr null, align 1
  br label %b3

b3:
  %v3 = phi i1 [ %v1, %b1 ], [ false, %b2 ]
  %v4 = phi i8 [ 0, %b1 ], [ %v2, %b2 ]
  %v5 = add i8 %v0, 1
  %v6 = icmp ugt i8 %v5, 1
  br i1 %v6, label %b4, label %b1, !llvm.loop !0

b4:
  call void @h(i1 %v3)
  ret i8 %v4
}

declare void @h(i1)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
