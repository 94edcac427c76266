define i8 @f(i1 %c, ptr %a, ptr %b) {
entry:
  %x = load i8, ptr %a
  store i8 9, ptr %a
  %y = load i8, ptr %b
  %s = select i1 %c, ptr %a, ptr %b
  %r = load i8, ptr %s
  ret i8 %r
}
