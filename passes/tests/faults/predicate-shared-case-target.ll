define i8 @f(i8 %x) {
entry:
  switch i8 %x, label %d [i8 1, label %t i8 2, label %t]
t:
  ret i8 %x
d:
  ret i8 0
}
