; expect: diverges, wrong floating-point exceptions
; Wrong: fpexcept.strict keeps every exception, so the unused division must still raise divide-by-zero.

define void @src(double noundef %x) strictfp {
  %q = call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %p = call double @llvm.experimental.constrained.fmul.f64(double 1.0, double %x, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}

define void @tgt(double noundef %x) strictfp {
  ret void
}
