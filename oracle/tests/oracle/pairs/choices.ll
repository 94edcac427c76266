; Free choices: what the source may pick excuses the target, and what the target may pick does not.

; expect frozen_is_one_value: diverges, wrong value
define i32 @src_frozen_is_one_value() {
  %f = freeze i32 poison
  %r = and i32 %f, 0
  ret i32 %r
}
define i32 @tgt_frozen_is_one_value() {
  %f = freeze i32 poison
  %g = freeze i32 poison
  %r = sub i32 %f, %g
  ret i32 %r
}

; The source may pick zero.
; expect frozen_divisor: inconclusive, the source is undefined
define i8 @src_frozen_divisor() {
  %f = freeze i8 poison
  %r = udiv i8 1, %f
  ret i8 %r
}
define i8 @tgt_frozen_divisor() {
  unreachable
}

; One value in four billion matches the target.
; expect wide_frozen_branch: inconclusive, the result depends on a free choice
define i8 @src_wide_frozen_branch() {
  %f = freeze i32 poison
  %m = mul i32 %f, %f
  %c = icmp eq i32 %m, 4489
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 0
}
define i8 @tgt_wide_frozen_branch() {
  ret i8 1
}

; expect freeze_dropped: diverges, new poison
define i32 @src_freeze_dropped(i32 %x) {
  %f = freeze i32 %x
  ret i32 %f
}
define i32 @tgt_freeze_dropped(i32 %x) {
  ret i32 %x
}

; expect undef_for_frozen: diverges, wrong value
define i32 @src_undef_for_frozen() {
  %f = freeze i32 poison
  ret i32 %f
}
define i32 @tgt_undef_for_frozen() {
  ret i32 undef
}

; Only some bits of the word were never written.
; expect undef_bits_masked: agrees
define i8 @src_undef_bits_masked(i8 %x) {
  ret i8 %x
}
define i8 @tgt_undef_bits_masked(i8 %x) {
  %p = alloca i32
  store i8 %x, ptr %p
  %w = load i32, ptr %p
  %r = trunc i32 %w to i8
  ret i8 %r
}

; expect branch_on_undef: diverges, new undefined behaviour
define i8 @src_branch_on_undef() {
  ret i8 0
}
define i8 @tgt_branch_on_undef() {
  %c = icmp ult i32 undef, 9
  br i1 %c, label %a, label %a
a:
  ret i8 0
}

; expect branch_on_settled_undef: agrees
define i8 @src_branch_on_settled_undef() {
  ret i8 0
}
define i8 @tgt_branch_on_settled_undef() {
  %w = sext i1 undef to i32
  %c = icmp eq i32 %w, 5
  br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 0
}

; expect shuffle_hole: agrees
; expect shuffle_hole on 16: diverges, new poison
define <2 x i8> @src_shuffle_hole(<2 x i8> noundef %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 undef>
  ret <2 x i8> %r
}
define <2 x i8> @tgt_shuffle_hole(<2 x i8> noundef %v) {
  %r = insertelement <2 x i8> %v, i8 poison, i32 1
  ret <2 x i8> %r
}

; expect undef_store_dropped: departs, undef-store
define i8 @src_undef_store_dropped(i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  store i8 undef, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_undef_store_dropped(i8 %x) {
  ret i8 %x
}

; expect undef_copy_dropped: departs, undef-store
define void @src_undef_copy_dropped(ptr %p, i16 %x) {
  %fresh = alloca i8
  store i16 %x, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %fresh, i64 1, i1 false)
  ret void
}
define void @tgt_undef_copy_dropped(ptr %p, i16 %x) {
  store i16 %x, ptr %p
  ret void
}

; expect poison_stored_for_undef on 22: diverges, new poison
define void @src_poison_stored_for_undef(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  store i8 undef, ptr %p
  ret void
}
define void @tgt_poison_stored_for_undef(ptr %p, i8 %x) {
  store i8 poison, ptr %p
  ret void
}

; expect undef_phi on 19: departs, undef-phi
; expect undef_phi on 22: diverges, new poison
define i8 @src_undef_phi(i1 %c, i8 %x) {
e:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %v = phi i8 [ undef, %e ], [ %x, %a ]
  ret i8 %v
}
define i8 @tgt_undef_phi(i1 %c, i8 %x) {
  ret i8 %x
}

; expect stack_order: inconclusive, the result depends on a free choice
define i1 @src_stack_order() {
  %a = alloca i8
  %b = alloca i8
  %c = icmp ult ptr %a, %b
  ret i1 %c
}
define i1 @tgt_stack_order() {
  ret i1 false
}

; The low bits of an address are no choice.
; expect stack_alignment: diverges, wrong value
define i64 @src_stack_alignment() {
  %a = alloca i8, align 8
  %i = ptrtoint ptr %a to i64
  %r = and i64 %i, 7
  ret i64 %r
}
define i64 @tgt_stack_alignment() {
  ret i64 4
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
