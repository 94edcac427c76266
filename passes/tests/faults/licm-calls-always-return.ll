define void @f(i8 noundef %d) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 true, label %t, label %l
t:
  call void @stop(i8 %d)
  %v = udiv i8 7, %d
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}

@g = global i8 0
declare void @stop(i8)
