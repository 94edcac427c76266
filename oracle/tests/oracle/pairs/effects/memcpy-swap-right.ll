; expect: agrees
; Right: %x is read before it is overwritten, and memmove allows overlap.

define void @src(ptr %x, ptr %y) {
  %a = load [3 x i32], ptr %x
  %b = load [3 x i32], ptr %y
  store [3 x i32] %b, ptr %x
  store [3 x i32] %a, ptr %y
  ret void
}

define void @tgt(ptr %x, ptr %y) {
  %a = load [3 x i32], ptr %x
  call void @llvm.memmove.p0.p0.i64(ptr %x, ptr %y, i64 12, i1 false)
  store [3 x i32] %a, ptr %y
  ret void
}
