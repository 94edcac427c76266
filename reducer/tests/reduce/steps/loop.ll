; keep: phi
; keep: br i1 %
define i32 @count(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
; ---
define void @f(i1 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ 0, %b1 ]
  br i1 %a, label %b1, label %b2

b2:
  ret void
}
