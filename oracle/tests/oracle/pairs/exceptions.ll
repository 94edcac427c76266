; Exceptions, and callees that free.
@A = external constant ptr
@B = external constant ptr
declare i32 @__gxx_personality_v0(...)
declare void @work()
declare void @take(ptr)
declare void @look(ptr nofree) nofree

; expect catch_lost: diverges, changed termination
define i32 @src_catch_lost() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @A
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}
define i32 @tgt_catch_lost() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @B
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}

; expect catch_repeated: agrees
define i32 @src_catch_repeated() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @A catch ptr @A
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}
define i32 @tgt_catch_repeated() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @A
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}

; expect catches_reordered: diverges, changed termination
define i32 @src_catches_reordered() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @A catch ptr @B
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}
define i32 @tgt_catches_reordered() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } catch ptr @B catch ptr @A
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}

; expect empty_cleanup: agrees
define i32 @src_empty_cleanup() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %ok unwind label %pad
ok:
  ret i32 0
pad:
  %e = landingpad { ptr, i32 } cleanup
  %s = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @A)
  %is = icmp eq i32 %s, %id
  br i1 %is, label %caught, label %on
caught:
  ret i32 1
on:
  resume { ptr, i32 } %e
}
define i32 @tgt_empty_cleanup() personality ptr @__gxx_personality_v0 {
  call void @work()
  ret i32 0
}

; expect dead_on_unwind: agrees
define void @src_dead_on_unwind(ptr noalias dead_on_unwind %p) {
  store i8 1, ptr %p
  call void @work()
  store i8 2, ptr %p
  ret void
}
define void @tgt_dead_on_unwind(ptr noalias dead_on_unwind %p) {
  call void @work()
  store i8 2, ptr %p
  ret void
}

; expect nounwind_call: diverges, new undefined behaviour
define void @src_nounwind_call() {
  call void @work()
  ret void
}
define void @tgt_nounwind_call() {
  call void @work() nounwind
  ret void
}

; expect read_after_free on 22: agrees
; expect read_after_free on 23: diverges, new undefined behaviour
define i8 @src_read_after_free(ptr dereferenceable(1) %p) {
  call void @take(ptr %p)
  ret i8 0
}
define i8 @tgt_read_after_free(ptr dereferenceable(1) %p) {
  call void @take(ptr %p)
  %v = load i8, ptr %p
  ret i8 0
}

; expect read_after_nofree on 23: agrees
define i8 @src_read_after_nofree(ptr dereferenceable(1) %p) {
  call void @look(ptr %p)
  ret i8 0
}
define i8 @tgt_read_after_nofree(ptr dereferenceable(1) %p) {
  call void @look(ptr %p)
  %v = load i8, ptr %p
  ret i8 0
}

; expect nofree_inferred: diverges, new undefined behaviour
define void @src_nofree_inferred(ptr %p) {
  call void @take(ptr %p)
  ret void
}
define void @tgt_nofree_inferred(ptr %p) nofree {
  call void @take(ptr %p)
  ret void
}

@kept = global ptr null
declare noalias nonnull ptr @_Znwm(i64)

; expect freed_through_global: diverges, new undefined behaviour
define void @src_freed_through_global() {
  %p = call ptr @_Znwm(i64 1)
  store ptr %p, ptr @kept
  call void @work()
  ret void
}
define void @tgt_freed_through_global() {
  %p = call ptr @_Znwm(i64 1)
  store ptr %p, ptr @kept
  call void @work()
  %v = load i8, ptr %p
  ret void
}

; A `new` that is too large throws, and does not give null.
; expect new_too_large: inconclusive
define ptr @src_new_too_large() {
  %p = call ptr @_Znwm(i64 -1)
  ret ptr %p
}
define ptr @tgt_new_too_large() {
  %p = call noundef ptr @_Znwm(i64 -1)
  ret ptr %p
}
