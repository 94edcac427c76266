; expect: diverges, new undefined behaviour
; Wrong: A plain call in a thunk does not pass on the variadic arguments, so va_arg reads one that is not there.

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

define internal double @thunk(i32 %tag, ...) {
  %r = call double (i32, ...) @take(i32 %tag)
  ret double %r
}

define double @tgt(double %x) {
  %r = call double (i32, ...) @thunk(i32 1, double %x)
  ret double %r
}
