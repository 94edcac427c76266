; expect: departs, inttoptr
; The round trip may pick up the exposed @b; without it the load is outside @a.

@a = global i8 0
@b = global i8 0

define i8 @src() {
entry:
  %j = ptrtoint ptr @b to i64
  %i = ptrtoint ptr @a to i64
  %d = sub i64 %j, %i
  %p = getelementptr i8, ptr @a, i64 %d
  %k = ptrtoint ptr %p to i64
  %q = inttoptr i64 %k to ptr
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt() {
entry:
  %j = ptrtoint ptr @b to i64
  %i = ptrtoint ptr @a to i64
  %d = sub i64 %j, %i
  %p = getelementptr i8, ptr @a, i64 %d
  %v = load i8, ptr %p
  ret i8 %v
}
