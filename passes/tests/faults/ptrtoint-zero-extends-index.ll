define i64 @f(i8 %x) {
entry:
  %p = getelementptr i8, ptr null, i8 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
