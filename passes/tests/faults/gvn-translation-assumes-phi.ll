define i8 @f(ptr %p) {
entry:
  br label %next
next:
  %q = load ptr, ptr %p
  %r = load i8, ptr %q
  ret i8 %r
}
