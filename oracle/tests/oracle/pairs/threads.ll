; What another thread can rely on.
@flag = global i32 0
@data = global i32 0
@head = global ptr null
declare noalias nonnull ptr @_Znwm(i64)

; expect release_weakened: diverges, weaker synchronization
define void @src_release_weakened(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_release_weakened(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

; expect release_as_fence: agrees
define void @src_release_as_fence(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_release_as_fence(i32 %x) {
  store i32 %x, ptr @data
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}

; expect strengthened: agrees
define void @src_strengthened(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_strengthened(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag seq_cst, align 4
  ret void
}

; expect sunk_past_release: diverges, weaker synchronization
define void @src_sunk_past_release(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_sunk_past_release(i32 %x) {
  store atomic i32 1, ptr @flag release, align 4
  store i32 %x, ptr @data
  ret void
}

; expect hoisted_above_release: agrees
define void @src_hoisted_above_release(i32 %x) {
  store atomic i32 1, ptr @flag release, align 4
  store i32 %x, ptr @data
  ret void
}
define void @tgt_hoisted_above_release(i32 %x) {
  store i32 %x, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  ret void
}

; A thread that read the first store would race with the second.
; expect overwritten_unanswered: agrees
define void @src_overwritten_unanswered(i32 %x) {
  store i32 1, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  store i32 %x, ptr @data
  ret void
}
define void @tgt_overwritten_unanswered(i32 %x) {
  store atomic i32 1, ptr @flag release, align 4
  store i32 %x, ptr @data
  ret void
}

; expect overwritten_answered: diverges, weaker synchronization
define void @src_overwritten_answered(i32 %x) {
  store i32 1, ptr @data
  store atomic i32 1, ptr @flag release, align 4
  %f = load atomic i32, ptr @flag acquire, align 4
  store i32 %x, ptr @data
  ret void
}
define void @tgt_overwritten_answered(i32 %x) {
  store atomic i32 1, ptr @flag release, align 4
  %f = load atomic i32, ptr @flag acquire, align 4
  store i32 %x, ptr @data
  ret void
}

; expect hoisted_above_acquire: diverges, new poison
define i32 @src_hoisted_above_acquire() {
  %f = load atomic i32, ptr @flag acquire, align 4
  %d = load i32, ptr @data
  %r = add i32 %f, %d
  ret i32 %r
}
define i32 @tgt_hoisted_above_acquire() {
  %d = load i32, ptr @data
  %f = load atomic i32, ptr @flag acquire, align 4
  %r = add i32 %f, %d
  ret i32 %r
}

; expect sunk_past_acquire: agrees
define i32 @src_sunk_past_acquire() {
  %d = load i32, ptr @data
  %f = load atomic i32, ptr @flag acquire, align 4
  %r = add i32 %f, %d
  ret i32 %r
}
define i32 @tgt_sunk_past_acquire() {
  %f = load atomic i32, ptr @flag acquire, align 4
  %d = load i32, ptr @data
  %r = add i32 %f, %d
  ret i32 %r
}

; expect load_made_plain: diverges, weaker synchronization
define i32 @src_load_made_plain() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  ret i32 %f
}
define i32 @tgt_load_made_plain() {
  %f = load i32, ptr @flag
  ret i32 %f
}

; expect unused_load_dropped: agrees
define void @src_unused_load_dropped() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  ret void
}
define void @tgt_unused_load_dropped() {
  ret void
}

; expect store_passes_fence: diverges, weaker synchronization
define void @src_store_passes_fence() {
  fence release
  store atomic i32 1, ptr @flag monotonic, align 4
  ret void
}
define void @tgt_store_passes_fence() {
  store atomic i32 1, ptr @flag monotonic, align 4
  fence release
  ret void
}

; expect fences_merged: agrees
define void @src_fences_merged() {
  fence acquire
  fence release
  ret void
}
define void @tgt_fences_merged() {
  fence acq_rel
  ret void
}

; expect update_split: diverges, weaker synchronization
define void @src_update_split() {
  %o = atomicrmw add ptr @flag, i32 1 monotonic
  ret void
}
define void @tgt_update_split() {
  %o = load atomic i32, ptr @flag monotonic, align 4
  %n = add i32 %o, 1
  store atomic i32 %n, ptr @flag monotonic, align 4
  ret void
}

; expect failure_weakened: diverges, weaker synchronization
define void @src_failure_weakened(i32 noundef %x) {
  %o = cmpxchg ptr @flag, i32 %x, i32 1 acquire acquire
  ret void
}
define void @tgt_failure_weakened(i32 noundef %x) {
  %o = cmpxchg ptr @flag, i32 %x, i32 1 acquire monotonic
  ret void
}

; expect private: agrees
define i32 @src_private() {
  %p = alloca i32
  store atomic i32 1, ptr %p seq_cst, align 4
  %f = load atomic i32, ptr %p seq_cst, align 4
  ret i32 %f
}
define i32 @tgt_private() {
  ret i32 1
}

; expect published_early: diverges, weaker synchronization
define void @src_published_early(i32 noundef %x) {
  %p = call ptr @_Znwm(i64 4)
  store i32 %x, ptr %p
  store atomic ptr %p, ptr @head release, align 8
  ret void
}
define void @tgt_published_early(i32 noundef %x) {
  %p = call ptr @_Znwm(i64 4)
  store atomic ptr %p, ptr @head release, align 8
  store i32 %x, ptr %p
  ret void
}

; expect nosync_inferred: diverges, new undefined behaviour
define void @src_nosync_inferred() {
  store atomic i32 1, ptr @flag release, align 4
  ret void
}
define void @tgt_nosync_inferred() nosync {
  store atomic i32 1, ptr @flag release, align 4
  ret void
}

; expect store_widened: diverges, new store
define void @src_store_widened(ptr align 2 dereferenceable(2) %p) {
  store i8 0, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %o = load i8, ptr %q
  ret void
}
define void @tgt_store_widened(ptr align 2 dereferenceable(2) %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %o = load i8, ptr %q
  store i8 0, ptr %p
  store i8 %o, ptr %q
  ret void
}

; expect writable: agrees
define void @src_writable(ptr noalias writable dereferenceable(1) %p) {
  ret void
}
define void @tgt_writable(ptr noalias writable dereferenceable(1) %p) {
  %o = load i8, ptr %p
  store i8 %o, ptr %p
  ret void
}

; expect spin_hoisted: diverges, changed termination
define void @src_spin_hoisted() {
  br label %loop
loop:
  %f = load atomic i32, ptr @flag monotonic, align 4
  %wait = icmp eq i32 %f, 0
  br i1 %wait, label %loop, label %exit
exit:
  ret void
}
define void @tgt_spin_hoisted() {
  %f = load atomic i32, ptr @flag monotonic, align 4
  %wait = icmp eq i32 %f, 0
  br label %loop
loop:
  br i1 %wait, label %loop, label %exit
exit:
  ret void
}

; expect busy_loop_dropped: diverges, changed termination
define void @src_busy_loop_dropped() {
  br label %loop
loop:
  store i32 1, ptr @data
  br label %loop
}
define void @tgt_busy_loop_dropped() {
  store i32 1, ptr @data
  ret void
}
