; expect: agrees
; Right: %step is added %limit times.

define i32 @src(i8 noundef %limit, i32 noundef %step) {
entry:
  br label %loop
loop:
  %k = phi i8 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %go = icmp ult i8 %k, %limit
  %add = select i1 %go, i32 %step, i32 0
  %sum.next = add i32 %sum, %add
  %k.next = add i8 %k, 1
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %sum.next
}

define i32 @tgt(i8 noundef %limit, i32 noundef %step) {
  %n = zext i8 %limit to i32
  %r = mul i32 %n, %step
  ret i32 %r
}
