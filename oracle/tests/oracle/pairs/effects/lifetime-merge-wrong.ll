; expect: diverges, new poison
; Wrong: The merged slot keeps the first slot's lifetime.end, so it is dead when it is read.

define i32 @src(i32 %x, i1 noundef %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(ptr %a)
  br i1 %c, label %use, label %skip
use:
  %v = load i32, ptr %b
  call void @llvm.lifetime.end.p0(ptr %b)
  ret i32 %v
skip:
  ret i32 0
}

define i32 @tgt(i32 %x, i1 noundef %c) {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %x, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  br i1 %c, label %use, label %skip
use:
  %v = load i32, ptr %a
  ret i32 %v
skip:
  ret i32 0
}
