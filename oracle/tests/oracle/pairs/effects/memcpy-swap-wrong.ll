; expect: diverges, wrong memory
; Wrong: The second copy reads %x after the first has overwritten it.

define void @src(ptr %x, ptr %y) {
  %a = load [3 x i32], ptr %x
  %b = load [3 x i32], ptr %y
  store [3 x i32] %b, ptr %x
  store [3 x i32] %a, ptr %y
  ret void
}

define void @tgt(ptr %x, ptr %y) {
  call void @llvm.memmove.p0.p0.i64(ptr %x, ptr %y, i64 12, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %y, ptr %x, i64 12, i1 false)
  ret void
}
