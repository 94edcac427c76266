; expect: agrees
; Right: fpexcept.strict keeps all of the exceptions that fpexcept.maytrap may keep.

define float @src(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret float %r
}

define float @tgt(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret float %r
}
