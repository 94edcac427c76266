; expect: diverges, new undefined behaviour
; Wrong: The merged slot has the lesser alignment, so `align 16` on the last copy may be false.

define void @src(ptr %out, ptr %in) {
  %first = alloca [16 x i8], align 4
  %second = alloca [16 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %first, ptr %in, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %second, ptr align 4 %first, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr align 16 %second, i64 16, i1 false)
  ret void
}

define void @tgt(ptr %out, ptr %in) {
  %first = alloca [16 x i8], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %first, ptr %in, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr align 16 %first, i64 16, i1 false)
  ret void
}
