; expect: departs, wide-poison
; memcpy keeps a poison byte to itself, while an i16 copy taints its neighbour.

define i8 @src(i8 %x) {
entry:
  %s = alloca i16
  %d = alloca i16
  store i16 0, ptr %s
  %h = getelementptr i8, ptr %s, i64 1
  store i8 %x, ptr %h
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 2, i1 false)
  %r = load i8, ptr %d
  ret i8 %r
}

define i8 @tgt(i8 %x) {
entry:
  %s = alloca i16
  %d = alloca i16
  store i16 0, ptr %s
  %h = getelementptr i8, ptr %s, i64 1
  store i8 %x, ptr %h
  %w = load i16, ptr %s
  store i16 %w, ptr %d
  %r = load i8, ptr %d
  ret i8 %r
}
