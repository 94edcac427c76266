define i64 @f(i64 %x) {
entry:
  %p = getelementptr i32, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
