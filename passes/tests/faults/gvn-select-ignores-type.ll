define i16 @f(i1 %c, ptr %a, ptr %b) {
entry:
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  %s = select i1 %c, ptr %a, ptr %b
  %r = load i16, ptr %s
  ret i16 %r
}
