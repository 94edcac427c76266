define i64 @f(i64 %x) {
entry:
  %p = getelementptr [4 x i8], ptr null, i64 1, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
