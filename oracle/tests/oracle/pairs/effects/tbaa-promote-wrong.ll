; expect: diverges, wrong value
; Wrong: A tag constrains only accesses that run. With %pick and not %rare the int store never runs, so writing
; the old int back loses the float.

define i32 @src(i1 noundef %pick, i1 noundef %rare) {
entry:
  %slot = alloca [4 x i32]
  store i128 0, ptr %slot, align 4
  %base = select i1 %pick, i64 0, i64 2
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %at = add i64 %base, %i
  %p = getelementptr float, ptr %slot, i64 %at
  store float 1.0, ptr %p, !tbaa !6
  br i1 %rare, label %then, label %latch
then:
  store i32 9, ptr %slot, !tbaa !5
  br label %latch
latch:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  %r = load i32, ptr %slot
  ret i32 %r
}

define i32 @tgt(i1 noundef %pick, i1 noundef %rare) {
entry:
  %slot = alloca [4 x i32]
  store i128 0, ptr %slot, align 4
  %base = select i1 %pick, i64 0, i64 2
  %old = load i32, ptr %slot
  %p = getelementptr float, ptr %slot, i64 %base
  store <2 x float> splat (float 1.0), ptr %p, align 4, !tbaa !6
  %new = select i1 %rare, i32 9, i32 %old
  store i32 %new, ptr %slot
  ret i32 %new
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!1, !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
