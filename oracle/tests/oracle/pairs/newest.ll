; What LLVM 23 and its successor added or changed.
target datalayout = "e-po1:32:32"

; expect nsz_result on 22: agrees
; expect nsz_result on 23: diverges, wrong value
define float @src_nsz_result() {
  %r = fsub nsz float 1.0, 1.0
  ret float %r
}
define float @tgt_nsz_result() {
  ret float -0.0
}

; expect nsz_operand on 23: agrees
define float @src_nsz_operand() {
  %r = fmul nsz float 1.0, 0.0
  ret float %r
}
define float @tgt_nsz_operand() {
  ret float -0.0
}

; expect nsz_on_copysign on 23: agrees
define float @src_nsz_on_copysign(float %x) {
  %r = call float @llvm.copysign.f32(float %x, float 1.0)
  ret float %r
}
define float @tgt_nsz_on_copysign(float %x) {
  %r = call nsz float @llvm.copysign.f32(float %x, float 1.0)
  ret float %r
}

; expect nsz_on_one_zero on 23: agrees
define float @src_nsz_on_one_zero(float %x) {
  %r = call float @llvm.maximum.f32(float %x, float -2.0)
  ret float %r
}
define float @tgt_nsz_on_one_zero(float %x) {
  %r = call nsz float @llvm.maximum.f32(float %x, float -2.0)
  ret float %r
}

; expect nsz_on_two_zeros on 23: diverges, wrong value
define float @src_nsz_on_two_zeros(float %x) {
  %r = call float @llvm.maximum.f32(float %x, float 0.0)
  ret float %r
}
define float @tgt_nsz_on_two_zeros(float %x) {
  %r = call nsz float @llvm.maximum.f32(float %x, float 0.0)
  ret float %r
}

; expect nsz_on_sitofp on 23: agrees
define float @src_nsz_on_sitofp() {
  %r = sitofp nsz i8 0 to float
  ret float %r
}
define float @tgt_nsz_on_sitofp() {
  ret float -0.0
}

; expect dead_byte on 23: agrees
define void @src_dead_byte(ptr dead_on_return(1) %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_dead_byte(ptr dead_on_return(1) %p) {
  ret void
}

; expect live_byte on 23: diverges, wrong memory
define void @src_live_byte(ptr dead_on_return(1) %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %q
  ret void
}
define void @tgt_live_byte(ptr dead_on_return(1) %p) {
  ret void
}

; expect flushed on 23: agrees
define i1 @src_flushed() denormal_fpenv(preservesign) {
  %r = fcmp oeq double 0x0000000000000001, 0.0
  ret i1 %r
}
define i1 @tgt_flushed() denormal_fpenv(preservesign) {
  ret i1 true
}

; expect flush_string on 22: agrees
; expect flush_string on 23: diverges, wrong value
define i1 @src_flush_string() "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq double 0x0000000000000001, 0.0
  ret i1 %r
}
define i1 @tgt_flush_string() "denormal-fp-math"="preserve-sign" {
  ret i1 true
}

; expect class_added on 23: diverges, new poison
define float @src_class_added(ptr %p) {
  %r = load float, ptr %p
  ret float %r
}
define float @tgt_class_added(ptr %p) {
  %r = load float, ptr %p, !nofpclass !0
  ret float %r
}

; expect copied_as_bytes on 23: agrees
define void @src_copied_as_bytes(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %p, ptr align 8 %q, i64 8, i1 false)
  ret void
}
define void @tgt_copied_as_bytes(ptr %p, ptr %q) {
  %v = load b64, ptr %q, align 8
  store b64 %v, ptr %p, align 8
  ret void
}

; expect bytes_keep_provenance on 23: agrees
define i8 @src_bytes_keep_provenance(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_bytes_keep_provenance(ptr %p) {
  %b = bitcast ptr %p to b64
  %q = bitcast b64 %b to ptr
  %r = load i8, ptr %q
  ret i8 %r
}

; expect bytes_keep_poison_apart on 23: agrees
define i8 @src_bytes_keep_poison_apart(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}
define i8 @tgt_bytes_keep_poison_apart(<2 x i8> %v) {
  %b = bitcast <2 x i8> %v to b16
  %w = bitcast b16 %b to <2 x i8>
  %r = extractelement <2 x i8> %w, i32 1
  ret i8 %r
}

; expect byte_constant on 23: agrees
define i16 @src_byte_constant() {
  %r = bitcast b16 258 to i16
  ret i16 %r
}
define i16 @tgt_byte_constant() {
  ret i16 258
}

; expect null_bits on 23: agrees
define i32 @src_null_bits() {
  %r = ptrtoint ptr addrspace(1) null to i32
  ret i32 %r
}
define i32 @tgt_null_bits() {
  ret i32 -1
}

; expect deposit on 23: agrees
define i8 @src_deposit(i8 %x) {
  %r = call i8 @llvm.pdep.i8(i8 %x, i8 12)
  ret i8 %r
}
define i8 @tgt_deposit(i8 %x) {
  %s = shl i8 %x, 2
  %r = and i8 %s, 12
  ret i8 %r
}

; expect extract on 23: agrees
define i8 @src_extract() {
  %r = call i8 @llvm.pext.i8(i8 -90, i8 -16)
  ret i8 %r
}
define i8 @tgt_extract() {
  ret i8 10
}

; expect carryless on 23: agrees
define i8 @src_carryless(i8 %x) {
  %r = call i8 @llvm.clmul.i8(i8 %x, i8 3)
  ret i8 %r
}
define i8 @tgt_carryless(i8 %x) {
  %s = shl i8 %x, 1
  %r = xor i8 %s, %x
  ret i8 %r
}

; expect high_half on 24: agrees
define i64 @src_high_half() {
  %u = call i64 @llvm.umulh.i64(i64 -1, i64 -1)
  %s = call i64 @llvm.smulh.i64(i64 -1, i64 2)
  %r = add i64 %u, %s
  ret i64 %r
}
define i64 @tgt_high_half() {
  ret i64 -3
}

; expect masked_division on 23: diverges, new undefined behaviour
define <2 x i8> @src_masked_division(<2 x i8> %x, <2 x i8> %y) {
  %r = call <2 x i8> @llvm.masked.udiv.v2i8(<2 x i8> %x, <2 x i8> %y, <2 x i1> <i1 true, i1 false>)
  ret <2 x i8> %r
}
define <2 x i8> @tgt_masked_division(<2 x i8> %x, <2 x i8> %y) {
  %r = udiv <2 x i8> %x, %y
  ret <2 x i8> %r
}

; expect last_active on 23: agrees
define i8 @src_last_active(<2 x i8> %v, i8 %x) {
  %r = call i8 @llvm.experimental.vector.extract.last.active.v2i8(<2 x i8> %v, <2 x i1> <i1 true, i1 false>, i8 %x)
  ret i8 %r
}
define i8 @tgt_last_active(<2 x i8> %v, i8 %x) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

; expect compress on 23: agrees
define <3 x i8> @src_compress(<3 x i8> %v, <3 x i8> %w) {
  %r = call <3 x i8> @llvm.experimental.vector.compress.v3i8(<3 x i8> %v, <3 x i1> <i1 false, i1 true, i1 true>, <3 x i8> %w)
  ret <3 x i8> %r
}
define <3 x i8> @tgt_compress(<3 x i8> %v, <3 x i8> %w) {
  %r = shufflevector <3 x i8> %v, <3 x i8> %w, <3 x i32> <i32 1, i32 2, i32 5>
  ret <3 x i8> %r
}

; expect fraction on 23: agrees
define { float, float } @src_fraction() {
  %r = call { float, float } @llvm.modf.f32(float -2.5)
  ret { float, float } %r
}
define { float, float } @tgt_fraction() {
  ret { float, float } { float -0.5, float -2.0 }
}

; expect vector_update on 23: agrees
define <2 x i8> @src_vector_update(<2 x i8> %x) {
  %p = alloca <2 x i8>
  store <2 x i8> <i8 1, i8 2>, ptr %p
  %o = atomicrmw elementwise umax ptr %p, <2 x i8> %x monotonic
  %r = load <2 x i8>, ptr %p
  ret <2 x i8> %r
}
define <2 x i8> @tgt_vector_update(<2 x i8> %x) {
  %r = call <2 x i8> @llvm.umax.v2i8(<2 x i8> %x, <2 x i8> <i8 1, i8 2>)
  ret <2 x i8> %r
}

; expect nonnull_cast on 24: diverges, new poison
define ptr @src_nonnull_cast(ptr addrspace(3) %p) {
  %r = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %r
}
define ptr @tgt_nonnull_cast(ptr addrspace(3) %p) {
  %r = addrspacecast nonnull ptr addrspace(3) %p to ptr
  ret ptr %r
}

!0 = !{i32 3}
