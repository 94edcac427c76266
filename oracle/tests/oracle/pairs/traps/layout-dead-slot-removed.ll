; expect: inconclusive, the result depends on a free choice
; Dropping an unused slot moves the other one in a bump allocator, but no address is promised.

define i64 @src() {
entry:
  %d = alloca [8 x i8]
  %a = alloca i32
  %r = ptrtoint ptr %a to i64
  ret i64 %r
}

define i64 @tgt() {
entry:
  %a = alloca i32
  %r = ptrtoint ptr %a to i64
  ret i64 %r
}
