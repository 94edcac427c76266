define void @f(i1 %c, ptr dereferenceable(1) %p) {
entry:
  br label %h
h:
  %i = phi i1 [false, %entry], [true, %l]
  br i1 %c, label %t, label %l
t:
  %v = load i8, ptr %p, !range !0, !noundef !1
  call void @observe(i8 %v)
  br label %l
l:
  br i1 %i, label %e, label %h
e:
  ret void
}

declare void @observe(i8) nofree memory(inaccessiblemem: readwrite)
!0 = !{i8 0, i8 2}
!1 = !{}
