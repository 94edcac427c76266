; expect: diverges, wrong external effects
; Wrong: the callee can read the whole object, and byte 80 differs.
declare void @print(ptr)

define void @src() {
  %v = alloca [100 x i8]
  call void @llvm.memset.p0.i64(ptr %v, i8 0, i64 100, i1 false)
  %p = getelementptr i8, ptr %v, i64 80
  store i8 1, ptr %p
  call void @print(ptr %v)
  ret void
}

define void @tgt() {
  %v = alloca [100 x i8]
  call void @llvm.memset.p0.i64(ptr %v, i8 0, i64 100, i1 false)
  call void @print(ptr %v)
  ret void
}
