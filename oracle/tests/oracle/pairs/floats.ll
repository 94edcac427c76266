; Floating point.

; expect add_zero: diverges, wrong value
define float @src_add_zero(float %x) {
  %r = fadd float %x, 0.0
  ret float %r
}
define float @tgt_add_zero(float %x) {
  ret float %x
}

; The sign of a zero divisor decides that of an infinity.
; expect nsz_infinity: diverges, wrong value
define double @src_nsz_infinity(double noundef %x) {
  %r = fdiv double 1.0, %x
  ret double %r
}
define double @tgt_nsz_infinity(double noundef %x) {
  %r = fdiv nsz double 1.0, %x
  ret double %r
}

; expect ninf_moved: diverges, new poison
define float @src_ninf_moved(float %x) {
  %m = fmul float %x, 0.0
  %r = fneg ninf float %m
  ret float %r
}
define float @tgt_ninf_moved(float %x) {
  %r = fmul ninf float %x, -0.0
  ret float %r
}

; expect nan_sign_copied: agrees
define half @src_nan_sign_copied() {
  %n = fdiv half 0.0, 0.0
  %s = call half @llvm.copysign.f16(half 2.0, half %n)
  %r = fadd half %s, 1.0
  ret half %r
}
define half @tgt_nan_sign_copied() {
  ret half -1.0
}

; expect nan_is_no_number: diverges, wrong value
define half @src_nan_is_no_number() {
  %n = fdiv half 0.0, 0.0
  ret half %n
}
define half @tgt_nan_is_no_number() {
  ret half 0xH7C00
}

; expect nan_bits on 16: departs, nan-bits
; expect nan_bits on 19: diverges, wrong value
define float @src_nan_bits(float %x) {
  ret float %x
}
define float @tgt_nan_bits(float %x) {
  %r = fadd float %x, -0.0
  ret float %r
}

; expect fused_or_not: agrees
define float @src_fused_or_not(float %x, float %y, float %z) {
  %r = call float @llvm.fmuladd.f32(float %x, float %y, float %z)
  ret float %r
}
define float @tgt_fused_or_not(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}

; expect fma_split: diverges, wrong value
define float @src_fma_split(float %x, float %y, float %z) {
  %r = call float @llvm.fma.f32(float %x, float %y, float %z)
  ret float %r
}
define float @tgt_fma_split(float %x, float %y, float %z) {
  %m = fmul float %x, %y
  %r = fadd float %m, %z
  ret float %r
}

; expect reassociated: inconclusive, the result depends on a free choice
define float @src_reassociated() {
  %a = fadd reassoc nsz float 1.0, 16777216.0
  %r = fsub reassoc nsz float %a, 16777216.0
  ret float %r
}
define float @tgt_reassociated() {
  ret float 1.0
}

; expect denormal_flushed: agrees
define float @src_denormal_flushed() "denormal-fp-math"="preserve-sign" {
  %r = fmul float 0xB800000000000000, 1.0
  ret float %r
}
define float @tgt_denormal_flushed() "denormal-fp-math"="preserve-sign" {
  ret float -0.0
}

; expect denormal_wrong_zero: diverges, wrong value
define float @src_denormal_wrong_zero() "denormal-fp-math"="preserve-sign" {
  %r = fmul float 0xB800000000000000, 1.0
  ret float %r
}
define float @tgt_denormal_wrong_zero() "denormal-fp-math"="preserve-sign" {
  ret float 0.0
}

; The square root of two, to 113 bits.
; expect wide_root: agrees
define fp128 @src_wide_root() {
  %r = call fp128 @llvm.sqrt.f128(fp128 0xL00000000000000004000000000000000)
  ret fp128 %r
}
define fp128 @tgt_wide_root() {
  ret fp128 0xLC908B2FB1366EA953FFF6A09E667F3BC
}

; Rounding twice is not rounding once.
; expect extended_narrowed: diverges, wrong value
define half @src_extended_narrowed(x86_fp80 %x) {
  %r = fptrunc x86_fp80 %x to half
  ret half %r
}
define half @tgt_extended_narrowed(x86_fp80 %x) {
  %f = fptrunc x86_fp80 %x to bfloat
  %g = fpext bfloat %f to float
  %r = fptrunc float %g to half
  ret half %r
}

; expect nofpclass: diverges, new poison
define float @src_nofpclass(float %x) {
  ret float %x
}
define nofpclass(nzero) float @tgt_nofpclass(float %x) {
  ret float %x
}

; expect nan_made_twice: agrees
define <2 x float> @src_nan_made_twice() {
  %n = fdiv float 0.0, 0.0
  %v = insertelement <2 x float> poison, float %n, i32 0
  %r = insertelement <2 x float> %v, float %n, i32 1
  ret <2 x float> %r
}
define <2 x float> @tgt_nan_made_twice() {
  %r = fdiv <2 x float> zeroinitializer, zeroinitializer
  ret <2 x float> %r
}

; expect fabs_clears_the_sign: agrees
define float @src_fabs_clears_the_sign(float %x) {
  %r = call float @llvm.fabs.f32(float %x)
  ret float %r
}
define float @tgt_fabs_clears_the_sign(float %x) {
  %r = call nsz float @llvm.fabs.f32(float %x)
  ret float %r
}

; expect nsz_sign_of_each_use: agrees
define float @src_nsz_sign_of_each_use(float %a) {
  %n = fneg nsz float %a
  %back = fneg float %n
  %least = call float @llvm.minimum.f32(float %n, float %back)
  ret float %least
}
define float @tgt_nsz_sign_of_each_use(float %a) {
  %n = fneg nsz float %a
  %least = call float @llvm.minimum.f32(float %n, float %a)
  ret float %least
}

; Flags bind an intrinsic that only moves lanes.
; expect flagged_move: agrees
define <2 x i1> @src_flagged_move(<2 x float> %x, <2 x i1> %m) {
  %v = call nnan <2 x float> @llvm.experimental.vector.compress(<2 x float> %x, <2 x i1> %m, <2 x float> %x)
  %w = call ninf <2 x float> @llvm.vector.reverse(<2 x float> %v)
  %r = fcmp ueq <2 x float> %w, splat (float 0x7FF0000000000000)
  ret <2 x i1> %r
}
define <2 x i1> @tgt_flagged_move(<2 x float> %x, <2 x i1> %m) {
  ret <2 x i1> zeroinitializer
}
