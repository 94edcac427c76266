; Memory, provenance and the attributes that restrict them.

@g = global i32 0
@own = internal global i32 0
!0 = !{}

; expect aliased: diverges, wrong value
define i8 @src_aliased(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_aliased(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; expect noalias: agrees
define i8 @src_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret i8 1
}

; expect noalias_inferred: diverges, new undefined behaviour
define void @src_noalias_inferred(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_noalias_inferred(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

; expect overlapping: diverges, wrong memory
define void @src_overlapping(ptr %p, ptr %q) {
  store i16 257, ptr %p, align 1
  store i16 257, ptr %q, align 1
  store i8 0, ptr %p
  ret void
}
define void @tgt_overlapping(ptr %p, ptr %q) {
  store i16 256, ptr %p, align 1
  store i16 257, ptr %q, align 1
  ret void
}

; expect unmodelled: suspect, !invariant.group
define i32 @src_unmodelled(ptr %p) {
  store i32 1, ptr %p, !invariant.group !0
  store i32 2, ptr @g
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt_unmodelled(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr @g
  ret i32 1
}

; expect load_widened: diverges, new undefined behaviour
define i8 @src_load_widened(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_load_widened(ptr %p) {
  %w = load <2 x i8>, ptr %p, align 1
  %v = extractelement <2 x i8> %w, i32 0
  ret i8 %v
}

; expect alignment_raised: diverges, new undefined behaviour
define i32 @src_alignment_raised() {
  %p = alloca i32, align 4
  store i32 1, ptr %p, align 4
  ret i32 0
}
define i32 @tgt_alignment_raised() {
  %p = alloca i32, align 4
  store i32 1, ptr %p, align 8
  ret i32 0
}

; expect out_and_back: diverges, new poison
define ptr @src_out_and_back(ptr dereferenceable(1) %p) {
  %a = getelementptr i8, ptr %p, i64 100000
  %b = getelementptr i8, ptr %a, i64 -100000
  ret ptr %b
}
define ptr @tgt_out_and_back(ptr dereferenceable(1) %p) {
  %a = getelementptr i8, ptr %p, i64 100000
  %b = getelementptr inbounds i8, ptr %a, i64 -100000
  ret ptr %b
}

; expect far_store: diverges, wrong memory
define void @src_far_store(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 4294967296
  store i8 9, ptr %a
  ret void
}
define void @tgt_far_store(ptr %p) {
  ret void
}

; Each input's objects have that input's sizes.
; expect own_objects_forgotten: agrees
define void @src_own_objects_forgotten(ptr %p, ptr %q) {
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  ret void
}
define void @tgt_own_objects_forgotten(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 4, i1 false)
  ret void
}

; expect internal_global: agrees
define void @src_internal_global() {
  store i32 1, ptr @own
  ret void
}
define void @tgt_internal_global() {
  ret void
}

; expect visible_global: diverges, wrong memory
define void @src_visible_global() {
  store i32 1, ptr @g
  ret void
}
define void @tgt_visible_global() {
  ret void
}

; expect returned_block: diverges, wrong memory
define ptr @src_returned_block() {
  %p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  ret ptr %p
}
define ptr @tgt_returned_block() {
  %p = call ptr @malloc(i64 1)
  store i8 2, ptr %p
  ret ptr %p
}

; expect equal_pointers: departs, equal-pointers
define ptr @src_equal_pointers(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
define ptr @tgt_equal_pointers(ptr %p, ptr %q) {
  ret ptr %q
}

; expect volatile_dropped: diverges, wrong external effects
define void @src_volatile_dropped(ptr %p) {
  %v = load volatile i8, ptr %p
  ret void
}
define void @tgt_volatile_dropped(ptr %p) {
  ret void
}

; expect readonly_inferred: diverges, new undefined behaviour
define void @src_readonly_inferred(ptr %p) {
  store i8 1, ptr %p
  ret void
}
define void @tgt_readonly_inferred(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

; expect argmem_inferred: diverges, new undefined behaviour
define void @src_argmem_inferred(ptr %p) {
  store i32 1, ptr @g
  ret void
}
define void @tgt_argmem_inferred(ptr %p) memory(argmem: readwrite) {
  store i32 1, ptr @g
  ret void
}

; expect captures_inferred: diverges, wrong value
define ptr @src_captures_inferred(ptr %p) {
  ret ptr %p
}
define ptr @tgt_captures_inferred(ptr captures(none) %p) {
  ret ptr %p
}

; expect byval_is_private: agrees
define void @src_byval_is_private(ptr byval(i32) %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt_byval_is_private(ptr byval(i32) %p) {
  ret void
}

; expect dead_on_return: agrees
define void @src_dead_on_return(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt_dead_on_return(ptr dead_on_return %p) {
  ret void
}

; expect null_is_valid: diverges, wrong value
define i8 @src_null_is_valid() null_pointer_is_valid {
  store i8 3, ptr null
  %v = load i8, ptr null
  ret i8 %v
}
define i8 @tgt_null_is_valid() null_pointer_is_valid {
  store i8 3, ptr null
  ret i8 0
}

; expect padding_clobbered: diverges, wrong memory
define void @src_padding_clobbered(ptr %p) {
  store i8 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %q, align 1
  ret void
}
define void @tgt_padding_clobbered(ptr %p) {
  store { i8, i32 } zeroinitializer, ptr %p, align 1
  ret void
}

; expect masked_off: agrees
define <2 x i8> @src_masked_off(ptr %p) {
  %v = load i8, ptr %p
  %r = insertelement <2 x i8> zeroinitializer, i8 %v, i32 0
  ret <2 x i8> %r
}
define <2 x i8> @tgt_masked_off(ptr %p) {
  %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i8> zeroinitializer)
  ret <2 x i8> %r
}

; expect exchange: agrees
define i8 @src_exchange(ptr %p, i8 noundef %x) {
  %slot = alloca i8
  %old = load i8, ptr %p
  store i8 %old, ptr %slot
  %v = atomicrmw udec_wrap ptr %slot, i8 %x seq_cst
  %new = load i8, ptr %slot
  store i8 %new, ptr %p
  ret i8 %v
}
define i8 @tgt_exchange(ptr %p, i8 noundef %x) {
  %v = load i8, ptr %p
  %z = icmp eq i8 %v, 0
  %o = icmp ugt i8 %v, %x
  %w = or i1 %z, %o
  %d = sub i8 %v, 1
  %n = select i1 %w, i8 %x, i8 %d
  store i8 %n, ptr %p
  ret i8 %v
}

; expect scalable: diverges, wrong value
define i32 @src_scalable() {
  %s = call <vscale x 2 x i32> @llvm.stepvector.nxv2i32()
  %r = call i32 @llvm.vector.reduce.add.nxv2i32(<vscale x 2 x i32> %s)
  ret i32 %r
}
define i32 @tgt_scalable() {
  ret i32 1
}

declare ptr @malloc(i64)

; `writable` stands for a store on entry, so no other pointer may reach those bytes.
; expect writable: agrees
define void @src_writable(ptr %p, ptr noalias writable dereferenceable(1) %q) {
  %v = load i8, ptr %p
  ret void
}
define void @tgt_writable(ptr %p, ptr noalias writable dereferenceable(1) %q) {
  %v = load i8, ptr %p
  %w = load i8, ptr %q
  store i8 %w, ptr %q
  ret void
}

; expect forwarded_through_i256: departs, wide-poison
define i64 @src_forwarded_through_i256(ptr %p, i64 noundef %x) {
  %v = insertelement <4 x i64> poison, i64 %x, i32 0
  store <4 x i64> %v, ptr %p, align 1
  %r = load i64, ptr %p, align 1
  ret i64 %r
}
define i64 @tgt_forwarded_through_i256(ptr %p, i64 noundef %x) {
  %v = insertelement <4 x i64> poison, i64 %x, i32 0
  store <4 x i64> %v, ptr %p, align 1
  %w = bitcast <4 x i64> %v to i256
  %r = trunc i256 %w to i64
  ret i64 %r
}

; expect initializes_past_the_end: inconclusive, the source is undefined
@one_byte = external global i8
define internal void @initializes_four(ptr initializes((0, 4)) %p) {
  store i8 0, ptr %p
  ret void
}
define void @src_initializes_past_the_end() {
  call void @initializes_four(ptr @one_byte)
  ret void
}
define void @tgt_initializes_past_the_end() {
  ret void
}

; expect widened_over_bytes_to_initialize: agrees
define i8 @src_widened_over_bytes_to_initialize(ptr dereferenceable(2) initializes((1, 2)) %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_widened_over_bytes_to_initialize(ptr dereferenceable(2) initializes((1, 2)) %p) {
  %w = load <2 x i8>, ptr %p, align 1
  %v = extractelement <2 x i8> %w, i32 0
  ret i8 %v
}

; expect speculated_beside_noalias: agrees
define i8 @src_speculated_beside_noalias(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {
  store i8 0, ptr %p
  br i1 %c, label %read, label %skip
read:
  %v = load i8, ptr %q
  ret i8 %v
skip:
  ret i8 0
}
define i8 @tgt_speculated_beside_noalias(ptr noalias %p, ptr dereferenceable(1) %q, i1 noundef %c) {
  %early = load i8, ptr %q
  store i8 0, ptr %p
  %v = load i8, ptr %q
  %r = select i1 %c, i8 %v, i8 0
  ret i8 %r
}

; expect copied_onto_itself_before_initialized: agrees
define void @src_copied_onto_itself_before_initialized(ptr initializes((0, 2)) %p) {
  call void @llvm.memmove.p0.p0.i8(ptr %p, ptr %p, i8 2, i1 false)
  ret void
}
define void @tgt_copied_onto_itself_before_initialized(ptr initializes((0, 2)) %p) {
  ret void
}
declare void @llvm.memmove.p0.p0.i8(ptr, ptr, i8, i1)
