define void @f(i1 %c, i8 noundef %d) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 %c, label %t, label %l
t:
  %v = udiv i8 7, %d
  store i8 %v, ptr @g
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}

@g = global i8 0
