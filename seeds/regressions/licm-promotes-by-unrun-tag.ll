; RUN: opt < %s -passes='loop-mssa(licm)' -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in licm, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i8 0
; Actual:    returns i8 undef

define i8 @f() {
b0:
  %v0 = alloca i16, align 2
  br label %b1

b1:
  %v1 = phi i8 [ 0, %b0 ], [ 1, %b3 ]
  %v2 = getelementptr i8, ptr %v0, i8 %v1
  store i8 0, ptr %v2, align 1, !tbaa !0
  br i1 false, label %b2, label %b3

b2:
  store i8 0, ptr %v0, align 1, !tbaa !1
  br label %b3

b3:
  br i1 true, label %b4, label %b1

b4:
  %v3 = load i8, ptr %v0, align 1
  ret i8 %v3
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"that", !4, i64 0}
!3 = !{!"this", !4, i64 0}
!4 = !{!"char", !5, i64 0}
!5 = !{!"types"}
