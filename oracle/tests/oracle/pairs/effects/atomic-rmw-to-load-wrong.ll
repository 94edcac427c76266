; expect: diverges, weaker synchronization
; Wrong: A release fence synchronizes through a later atomic write. A load is no write, and need not see the
; latest value either.

define i32 @src(ptr %data, ptr %turn) {
  store i32 1, ptr %data
  fence release
  %r = atomicrmw xor ptr %turn, i32 0 monotonic
  ret i32 %r
}

define i32 @tgt(ptr %data, ptr %turn) {
  store i32 1, ptr %data
  fence release
  %r = load atomic i32, ptr %turn monotonic, align 4
  ret i32 %r
}
