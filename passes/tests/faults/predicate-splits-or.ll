define i8 @f(i8 %x, i1 %y) {
entry:
  %e = icmp eq i8 %x, 5
  %c = or i1 %e, %y
  br i1 %c, label %t, label %f
t:
  ret i8 %x
f:
  ret i8 zeroinitializer
}
