; expect: diverges, wrong value
; Wrong: char is an ancestor of int, so the byte store may change *%i, and 5 may not be forwarded past it.

define i32 @src(ptr %i, ptr %f, ptr %c) {
  store i32 5, ptr %i, !tbaa !5
  store i8 1, ptr %c, !tbaa !4
  store float 2.0, ptr %f, !tbaa !6
  %r = load i32, ptr %i, !tbaa !5
  ret i32 %r
}

define i32 @tgt(ptr %i, ptr %f, ptr %c) {
  store i32 5, ptr %i, !tbaa !5
  store i8 1, ptr %c, !tbaa !4
  store float 2.0, ptr %f, !tbaa !6
  ret i32 5
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
