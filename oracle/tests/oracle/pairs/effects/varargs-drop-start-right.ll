; expect: agrees
; Right: Starting the second list directly equals copying one that was just started.

define internal i32 @first(i32 %unused, ...) {
  %list = alloca [24 x i8], align 8
  %twin = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  call void @llvm.va_copy.p0(ptr %twin, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  %v = va_arg ptr %twin, i32
  call void @llvm.va_end.p0(ptr %twin)
  ret i32 %v
}

define i32 @src(i32 %x) {
  %r = call i32 (i32, ...) @first(i32 0, i32 %x)
  ret i32 %r
}

define internal i32 @first.new(i32 %unused, ...) {
  %twin = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %twin)
  %v = va_arg ptr %twin, i32
  call void @llvm.va_end.p0(ptr %twin)
  ret i32 %v
}

define i32 @tgt(i32 %x) {
  %r = call i32 (i32, ...) @first.new(i32 0, i32 %x)
  ret i32 %r
}
