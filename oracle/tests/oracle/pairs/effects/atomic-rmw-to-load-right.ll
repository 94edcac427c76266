; expect: agrees
; Right: It is still a read-modify-write of the same value with the same ordering.

define i32 @src(ptr %data, ptr %turn) {
  store i32 1, ptr %data
  fence release
  %r = atomicrmw xor ptr %turn, i32 0 monotonic
  ret i32 %r
}

define i32 @tgt(ptr %data, ptr %turn) {
  store i32 1, ptr %data
  fence release
  %r = atomicrmw or ptr %turn, i32 0 monotonic
  ret i32 %r
}
