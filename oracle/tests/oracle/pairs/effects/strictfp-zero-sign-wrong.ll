; expect: diverges, wrong value
; Wrong: The sum is exact, but it is -0.0 when rounding downwards, which round.dynamic allows.

define float @src() strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float 1.5, float -1.5, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

define float @tgt() strictfp {
  ret float 0.0
}
