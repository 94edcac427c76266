; expect: diverges, new poison
; Wrong: with a poison %step and one trip, the source returns 0.
define i8 @src(i8 %step, i8 %trips) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %more, %loop ]
  %more = add i8 %sum, %step
  %next = add i8 %i, 1
  %go = icmp ne i8 %next, %trips
  br i1 %go, label %loop, label %exit
exit:
  ret i8 %sum
}

define i8 @tgt(i8 %step, i8 %trips) {
  %less = add i8 %trips, -1
  %sum = mul i8 %step, %less
  ret i8 %sum
}
