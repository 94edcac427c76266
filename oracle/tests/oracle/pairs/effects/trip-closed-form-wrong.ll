; expect: diverges, wrong value
; Wrong: n * (n - 1) loses its top bit before it is halved, first at %n = 65537.

define i32 @src(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %exit
body:
  %sum.next = add i32 %sum, %i
  %next = add nuw i32 %i, 1
  br label %head
exit:
  ret i32 %sum
}

define i32 @tgt(i32 noundef %n) {
  %less = sub i32 %n, 1
  %twice = mul i32 %n, %less
  %r = lshr i32 %twice, 1
  ret i32 %r
}
