; expect: agrees
; Right: The vector of indices advances by 64 in each iteration.

define void @src(ptr %a, i64 noundef %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i64 %i, %n
  br i1 %go, label %body, label %exit
body:
  %p = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %p
  %next = add nuw i64 %i, 1
  br label %head
exit:
  ret void
}

define void @tgt(ptr %a, i64 noundef %n) {
entry:
  %whole = and i64 %n, -64
  %lanes = call <64 x i64> @llvm.stepvector.v64i64()
  br label %vhead
vhead:
  %j = phi i64 [ 0, %entry ], [ %j.next, %vbody ]
  %v = phi <64 x i64> [ %lanes, %entry ], [ %v.next, %vbody ]
  %vgo = icmp ult i64 %j, %whole
  br i1 %vgo, label %vbody, label %head
vbody:
  %q = getelementptr inbounds i64, ptr %a, i64 %j
  store <64 x i64> %v, ptr %q, align 4
  %v.next = add <64 x i64> %v, splat (i64 64)
  %j.next = add nuw i64 %j, 64
  br label %vhead
head:
  %i = phi i64 [ %whole, %vhead ], [ %next, %body ]
  %go = icmp ult i64 %i, %n
  br i1 %go, label %body, label %exit
body:
  %p = getelementptr inbounds i64, ptr %a, i64 %i
  store i64 %i, ptr %p
  %next = add nuw i64 %i, 1
  br label %head
exit:
  ret void
}
