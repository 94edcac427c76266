define i8 @f(i8 %x, ptr %p) {
entry:
  store i8 1, ptr %p
  switch i8 %x, label %j [i8 1, label %u i8 2, label %t]
u:
  br label %j
t:
  store i8 2, ptr %p
  br label %j
j:
  %r = load i8, ptr %p
  ret i8 %r
}
