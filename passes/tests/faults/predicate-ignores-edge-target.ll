define i8 @f(i8 %x, i1 %c) {
entry:
  br i1 %c, label %s, label %t
s:
  switch i8 %x, label %d [i8 1, label %t]
t:
  br label %d
d:
  %r = phi i8 [%x, %s], [0, %t]
  ret i8 %r
}
