; The other byte order, and pointers of 32 bits.
target datalayout = "E-p:32:32"

; expect first_byte: agrees
define i8 @src_first_byte(i16 %x) {
  %p = alloca i16
  store i16 %x, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_first_byte(i16 %x) {
  %h = lshr i16 %x, 8
  %v = trunc i16 %h to i8
  ret i8 %v
}

; expect first_lane: diverges, wrong value
define i4 @src_first_lane(i8 %x) {
  %w = bitcast i8 %x to <2 x i4>
  %v = extractelement <2 x i4> %w, i32 0
  ret i4 %v
}
define i4 @tgt_first_lane(i8 %x) {
  %v = trunc i8 %x to i4
  ret i4 %v
}

; expect wide_integer: agrees
define i8 @src_wide_integer(i256 %x) {
  %p = alloca i256
  store i256 %x, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_wide_integer(i256 %x) {
  %h = lshr i256 %x, 248
  %v = trunc i256 %h to i8
  ret i8 %v
}

; expect index_is_cut: diverges, wrong value
define i64 @src_index_is_cut(i64 %x) {
  %p = getelementptr i8, ptr null, i64 %x
  %v = ptrtoint ptr %p to i64
  ret i64 %v
}
define i64 @tgt_index_is_cut(i64 %x) {
  ret i64 %x
}
