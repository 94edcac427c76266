define void @f() {
entry:
  br label %loop
loop:
  %i = phi i8 [0, %entry], [%next, %loop]
  %next = add i8 1, %i
  %done = icmp eq i8 %next, 2
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
