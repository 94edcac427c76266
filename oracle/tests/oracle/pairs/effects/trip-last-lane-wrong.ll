; expect: diverges, wrong value
; Wrong: When the trip count is a multiple of 64, so that no scalar tail runs, the last iteration adds %step
; although its condition is false.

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
  %trips = add i32 %n, 1
  %tail = and i32 %trips, 63
  %none = icmp eq i32 %tail, 0
  %adds = select i1 %none, i32 %trips, i32 %n
  %r = mul i32 %adds, %step
  ret i32 %r
}
