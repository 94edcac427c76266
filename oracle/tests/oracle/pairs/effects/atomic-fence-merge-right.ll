; expect: agrees
; Right: The system-wide fence implies the single-thread fence next to it.

define i32 @src(ptr %mine, ptr %theirs) {
  store atomic i32 1, ptr %mine monotonic, align 4
  fence syncscope("singlethread") seq_cst
  fence seq_cst
  %r = load atomic i32, ptr %theirs monotonic, align 4
  ret i32 %r
}

define i32 @tgt(ptr %mine, ptr %theirs) {
  store atomic i32 1, ptr %mine monotonic, align 4
  fence seq_cst
  %r = load atomic i32, ptr %theirs monotonic, align 4
  ret i32 %r
}
