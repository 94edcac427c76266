; expect: agrees
; Right: The product has one more bit, so halving it is exact modulo 2^32.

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
  %w = zext i32 %n to i33
  %less = sub i33 %w, 1
  %twice = mul i33 %w, %less
  %half = lshr i33 %twice, 1
  %r = trunc i33 %half to i32
  ret i32 %r
}
