define i8 @f(i1 %c, ptr %a, ptr %b) {
entry:
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  call void @llvm.memset.p0.i64(ptr %a, i8 9, i64 1, i1 false)
  %s = select i1 %c, ptr %a, ptr %b
  %r = load i8, ptr %s
  ret i8 %r
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
