; Constrained and predicated operations, and calls to the C library.
@twelve = constant [3 x i8] c"12\00"
declare void @environment()
declare float @scale(float)
declare i32 @atoi(ptr)
declare ptr @strdup(ptr)
declare double @log2(double)

; expect raised_late: diverges, wrong floating-point exceptions
define void @src_raised_late(float noundef %x) strictfp {
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call void @environment() strictfp
  ret void
}
define void @tgt_raised_late(float noundef %x) strictfp {
  call void @environment() strictfp
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}

; expect raised_anew: diverges, wrong floating-point exceptions
define void @src_raised_anew(float noundef %x) strictfp {
  ret void
}
define void @tgt_raised_anew(float noundef %x) strictfp {
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.maytrap") strictfp
  ret void
}

; expect mode_changed: diverges, wrong value
define float @src_mode_changed(float noundef %x) strictfp {
  call void @environment() strictfp
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %q
}
define float @tgt_mode_changed(float noundef %x) strictfp {
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  call void @environment() strictfp
  ret float %q
}

; expect made_plain: agrees
define float @src_made_plain(float noundef %x) strictfp {
  %q = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float %x, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  ret float %q
}
define float @tgt_made_plain(float noundef %x) strictfp {
  %r = fdiv float 1.0, %x
  ret float %r
}

; expect predicated_sum: agrees
define i8 @src_predicated_sum(<2 x i8> noundef %v, <2 x i1> noundef %m, i32 noundef %n) {
  %r = call i8 @llvm.vp.reduce.add.v2i8(i8 1, <2 x i8> %v, <2 x i1> %m, i32 %n)
  ret i8 %r
}
define i8 @tgt_predicated_sum(<2 x i8> noundef %v, <2 x i1> noundef %m, i32 noundef %n) {
  %w = call <2 x i8> @llvm.vp.merge.v2i8(<2 x i1> %m, <2 x i8> %v, <2 x i8> zeroinitializer, i32 %n)
  %s = call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %w)
  %r = add i8 %s, 1
  ret i8 %r
}

; expect length_ignored: diverges
define void @src_length_ignored(ptr %p, <2 x i1> noundef %m, i32 noundef %n) {
  call void @llvm.vp.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, <2 x i1> %m, i32 %n)
  ret void
}
define void @tgt_length_ignored(ptr %p, <2 x i1> noundef %m, i32 noundef %n) {
  call void @llvm.masked.store.v2i8.p0(<2 x i8> zeroinitializer, ptr %p, <2 x i1> %m)
  ret void
}

; expect unit_stride: agrees
define <2 x i8> @src_unit_stride(ptr %p, <2 x i1> noundef %m, i32 noundef %n) {
  %r = call <2 x i8> @llvm.experimental.vp.strided.load.v2i8.p0.i32(ptr %p, i32 1, <2 x i1> %m, i32 %n)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_unit_stride(ptr %p, <2 x i1> noundef %m, i32 noundef %n) {
  %r = call <2 x i8> @llvm.vp.load.v2i8.p0(ptr %p, <2 x i1> %m, i32 %n)
  ret <2 x i8> %r
}

; expect flags_bind_arguments: agrees
define float @src_flags_bind_arguments() {
  %r = call nnan float @scale(float 0x7FF8000000000000)
  ret float %r
}
define float @tgt_flags_bind_arguments() {
  %r = call nnan float @scale(float poison)
  ret float poison
}

; expect library_result_used: diverges, wrong value
define i32 @src_library_result_used() {
  %v = call i32 @atoi(ptr @twelve)
  %r = add i32 %v, 1
  ret i32 %r
}
define i32 @tgt_library_result_used() {
  %v = call i32 @atoi(ptr @twelve)
  %r = add i32 %v, 2
  ret i32 %r
}

; expect library_call_folded: inconclusive, not modelled: a call to atoi
define i32 @src_library_call_folded() {
  %r = call i32 @atoi(ptr @twelve)
  ret i32 %r
}
define i32 @tgt_library_call_folded() {
  ret i32 12
}

; expect library_result_fresh: agrees
define i8 @src_library_result_fresh(ptr %p) {
  store i8 1, ptr %p
  %q = call ptr @strdup(ptr @twelve)
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_library_result_fresh(ptr %p) {
  store i8 1, ptr %p
  %q = call ptr @strdup(ptr @twelve)
  store i8 2, ptr %q
  ret i8 1
}

; expect library_as_intrinsic: agrees
define double @src_library_as_intrinsic(double %x) {
  %r = call double @log2(double %x)
  ret double %r
}
define double @tgt_library_as_intrinsic(double %x) {
  %r = call double @llvm.log2.f64(double %x)
  ret double %r
}

; LLVM marks it speculatable, although a length past the last lane is undefined.
; expect length_speculated: agrees
define void @src_length_speculated() {
  ret void
}
define void @tgt_length_speculated() {
  %r = call i8 @llvm.vp.reduce.add.v2i8(i8 0, <2 x i8> zeroinitializer, <2 x i1> zeroinitializer, i32 -1)
  ret void
}
