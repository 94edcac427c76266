define void @f(ptr %p, ptr %q) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 true, label %t, label %l
t:
  %v = load i8, ptr %p
  %w = add i8 %v, 1
  store i8 %w, ptr %q
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}
