; expect: diverges, wrong memory
; Wrong: A scope declared in the loop says nothing across iterations, and each iteration reads what the one
; before wrote.

define void @src(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw nsw i64 %i, 1
  %from = getelementptr inbounds i16, ptr %a, i64 %i
  %to = getelementptr inbounds i16, ptr %a, i64 %next
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %v = load i16, ptr %from, !alias.scope !2
  %w = xor i16 %v, 21
  store i16 %w, ptr %to, !noalias !2
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(ptr %a) {
  %to = getelementptr inbounds i16, ptr %a, i64 1
  %v = load <4 x i16>, ptr %a, align 2
  %w = xor <4 x i16> %v, splat (i16 21)
  store <4 x i16> %w, ptr %to, align 2
  ret void
}

!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"first"}
!2 = !{!1}
!3 = distinct !{!3, !0, !"second"}
!4 = !{!3}
