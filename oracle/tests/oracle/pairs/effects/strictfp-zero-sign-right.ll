; expect: agrees
; Right: x + -y equals x - y in every rounding mode.

define float @src() strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float 1.5, float -1.5, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

define float @tgt() strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float 1.5, float 1.5, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
