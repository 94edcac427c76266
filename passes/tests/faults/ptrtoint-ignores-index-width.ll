target datalayout = "p:32:32"

define i64 @f(i64 %x) {
entry:
  %p = getelementptr i8, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
