define void @f(ptr %p, i1 %c, i1 %d) {
entry:
  br label %loop
loop:
  store i8 0, ptr %p
  br i1 %c, label %loop, label %latch
latch:
  br i1 %d, label %loop, label %exit
exit:
  ret void
}
