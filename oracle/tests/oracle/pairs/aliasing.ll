; `!tbaa` and alias scopes.

; expect fields: agrees
define i32 @src_fields(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}
define i32 @tgt_fields(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !6
  ret i32 1
}

; expect field_and_scalar: diverges, wrong value
define i32 @src_field_and_scalar(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !4
  %v = load i32, ptr %p, !tbaa !5
  ret i32 %v
}
define i32 @tgt_field_and_scalar(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !4
  ret i32 1
}

; expect other_root: diverges, wrong value
define i32 @src_other_root(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !9
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}
define i32 @tgt_other_root(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !9
  ret i32 1
}

; expect scopes: agrees
define i32 @src_scopes(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !12
  store i32 2, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !12
  ret i32 %v
}
define i32 @tgt_scopes(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !12
  store i32 2, ptr %q, !noalias !12
  ret i32 1
}

; expect part_of_domain: diverges, wrong value
define i32 @src_part_of_domain(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !14
  store i32 2, ptr %q, !noalias !12
  %v = load i32, ptr %p, !alias.scope !14
  ret i32 %v
}
define i32 @tgt_part_of_domain(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !14
  store i32 2, ptr %q, !noalias !12
  ret i32 1
}

; expect scope_renewed: diverges, wrong value
define i32 @src_scope_renewed(ptr %p, ptr %q) {
  call void @llvm.experimental.noalias.scope.decl(metadata !12)
  store i32 1, ptr %p, !alias.scope !12
  call void @llvm.experimental.noalias.scope.decl(metadata !12)
  store i32 2, ptr %q, !noalias !12
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_scope_renewed(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; expect load_retagged: diverges, new poison
define i32 @src_load_retagged(ptr %p, ptr %q) {
  %v = load i32, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !6
  ret i32 %v
}
define i32 @tgt_load_retagged(ptr %p, ptr %q) {
  %v = load i32, ptr %p, !tbaa !5
  store i32 2, ptr %q, !tbaa !6
  ret i32 %v
}

; LLVM speculates loads with their tags.
; expect load_speculated: agrees
define void @src_load_speculated(ptr dereferenceable(4) %p, ptr %q) {
  store i32 2, ptr %q, !tbaa !6
  ret void
}
define void @tgt_load_speculated(ptr dereferenceable(4) %p, ptr %q) {
  %v = load i32, ptr %p, align 1, !tbaa !5
  store i32 2, ptr %q, !tbaa !6
  ret void
}

; The copy's first field cannot be the second of another pair, and its padding need not be kept.
; expect fields_copied: agrees
define i32 @src_fields_copied(ptr noalias %to, ptr align 4 %from, ptr %q) {
  store i32 2, ptr %q, !tbaa !6
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false), !tbaa.struct !15
  ret i32 0
}
define i32 @tgt_fields_copied(ptr noalias %to, ptr align 4 %from, ptr %q) {
  %v = load <4 x i8>, ptr %from, align 1
  store i32 2, ptr %q, !tbaa !6
  store <4 x i8> %v, ptr %to, align 1
  ret i32 0
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"pair", !2, i64 0, !2, i64 4}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !2, i64 0}
!6 = !{!3, !2, i64 4}
!7 = !{!"another root"}
!8 = !{!"float", !7, i64 0}
!9 = !{!8, !8, i64 0}
!10 = distinct !{!10}
!11 = distinct !{!11, !10}
!12 = !{!11}
!13 = distinct !{!13, !10}
!14 = !{!11, !13}
!15 = !{i64 0, i64 4, !5}
