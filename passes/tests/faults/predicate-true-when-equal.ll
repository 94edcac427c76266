define i8 @f(i8 %x) {
entry:
  %c = icmp ule i8 %x, 5
  br i1 %c, label %t, label %f
t:
  ret i8 %x
f:
  ret i8 zeroinitializer
}
