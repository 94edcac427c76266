; expect: agrees
; Right: The source's wrapping sum is kept, with its operands swapped.

define i8 @src(ptr %a, ptr %b) {
  %ia = ptrtoint ptr %a to i64
  %ib = ptrtoint ptr %b to i64
  %gap = sub i64 %ib, %ia
  %sum = add i64 %ia, %gap
  %p = inttoptr i64 %sum to ptr
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr %a, ptr %b) {
  %ia = ptrtoint ptr %a to i64
  %ib = ptrtoint ptr %b to i64
  %gap = sub i64 %ib, %ia
  %sum = add i64 %gap, %ia
  %p = inttoptr i64 %sum to ptr
  %v = load i8, ptr %p
  ret i8 %v
}
