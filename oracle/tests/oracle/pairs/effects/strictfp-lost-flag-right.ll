; expect: agrees
; Right: fpexcept.maytrap allows an exception to be hidden, so only that operation is dropped.

define void @src(double noundef %x) strictfp {
  %q = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %p = call double @llvm.experimental.constrained.fmul.f64(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}

define void @tgt(double noundef %x) strictfp {
  %q = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
