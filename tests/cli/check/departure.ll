; RUN: opt < %s -passes=instcombine -S
; The round trip may point into either object, and %p only into its own.
define i8 @round_trip() {
  %a = getelementptr i8, ptr @first, i64 0
  %from = ptrtoint ptr @first to i64
  %to = ptrtoint ptr @second to i64
  %distance = sub i64 %to, %from
  %p = getelementptr i8, ptr %a, i64 %distance
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  %value = load i8, ptr %q
  ret i8 %value
}

@first = global i8 1
@second = global i8 2
