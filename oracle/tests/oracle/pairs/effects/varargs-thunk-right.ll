; expect: agrees
; Right: The fixed argument is unused, and the variadic one is still passed.

define internal double @take(i32 %tag, ...) {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %v = va_arg ptr %list, double
  call void @llvm.va_end.p0(ptr %list)
  ret double %v
}

define double @src(double %x) {
  %r = call double (i32, ...) @take(i32 1, double %x)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double (i32, ...) @take(i32 poison, double %x)
  ret double %r
}
