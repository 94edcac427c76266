; expect: departs, inttoptr
; Wrong: inttoptr is based on both pointers that went into the integer. The getelementptr is based on %a alone,
; and may not read %b's object.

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
  %p = getelementptr i8, ptr %a, i64 %gap
  %v = load i8, ptr %p
  ret i8 %v
}
