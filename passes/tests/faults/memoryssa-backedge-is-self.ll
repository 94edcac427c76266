define i8 @f(ptr %p) {
entry:
  store i8 1, ptr %p
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %h]
  %r = load i8, ptr %p
  store i8 2, ptr %p
  br i1 %i, label %e, label %h
e:
  ret i8 %r
}
