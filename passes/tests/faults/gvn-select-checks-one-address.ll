define i8 @f(i1 %c) {
entry:
  %x = load i8, ptr @a
  %y = load i8, ptr @b
  store i8 9, ptr @b
  %s = select i1 %c, ptr @a, ptr @b
  %r = load i8, ptr %s
  ret i8 %r
}

@a = global i8 1
@b = global i8 2
