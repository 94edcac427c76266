define void @f(i1 %c) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 %c, label %t, label %l
t:
  store i8 1, ptr @g
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}

@g = global i8 0
