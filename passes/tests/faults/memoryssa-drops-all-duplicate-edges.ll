define i8 @f(i8 %x, i1 %c, ptr %p) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %t, label %j
t:
  store i8 2, ptr %p
  switch i8 0, label %j [i8 1, label %j]
j:
  %r = load i8, ptr %p
  ret i8 %r
}
