define i8 @f(i8 %x) {
entry:
  switch i8 %x, label %d [i8 1, label %t]
d:
  br label %t
t:
  ret i8 %x
}
