define void @f(i1 %c, ptr %p) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 %c, label %t, label %l
t:
  %v = load i8, ptr %p
  call void @observe(i8 %v)
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}

declare void @observe(i8) nofree memory(inaccessiblemem: readwrite)
