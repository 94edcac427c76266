; expect: agrees
; Right: Only a tag changes, from float to its ancestor char, which claims less.

define i32 @src(ptr %p, ptr %q) {
  store float 2.0, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

define i32 @tgt(ptr %p, ptr %q) {
  store float 2.0, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
