define i8 @f(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i8 %x, 1
  ret i8 %a
right:
  %b = add i8 %x, 1
  ret i8 %b
}
