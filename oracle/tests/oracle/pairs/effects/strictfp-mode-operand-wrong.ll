; expect: diverges, new undefined behaviour
; Wrong: round.tonearest asserts the mode, and it is UB if the caller has set another, which round.dynamic
; allowed.

define float @src(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret float %r
}

define float @tgt(float noundef %x) strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float %x, float 3.0, metadata !"round.tonearest", metadata !"fpexcept.maytrap") strictfp
  ret float %r
}
