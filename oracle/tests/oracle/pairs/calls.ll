; Calls to functions that are only declared.

@g = global i8 0
@line = constant [4 x i8] c"hi\0A\00"
@word = constant [3 x i8] c"hi\00"

declare i8 @any(i8)
declare void @take(ptr)
declare void @peek(ptr captures(none))
declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @reader() memory(read) nounwind willreturn
declare noalias ptr @fresh()
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare double @lgamma(double)

; expect argument_refined: agrees
define i8 @src_argument_refined() {
  %r = call i8 @any(i8 poison)
  ret i8 %r
}
define i8 @tgt_argument_refined() {
  %r = call i8 @any(i8 7)
  ret i8 %r
}

; expect dropped: diverges, wrong external effects
define void @src_dropped() {
  call i8 @any(i8 1)
  ret void
}
define void @tgt_dropped() {
  ret void
}

; expect store_sunk: diverges, wrong external effects
define void @src_store_sunk() {
  store i8 1, ptr @g
  call i8 @any(i8 1)
  store i8 2, ptr @g
  ret void
}
define void @tgt_store_sunk() {
  call i8 @any(i8 1)
  store i8 2, ptr @g
  ret void
}

; expect may_not_return: diverges, new undefined behaviour
define i8 @src_may_not_return(i8 noundef %x) {
  call i8 @any(i8 0)
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_may_not_return(i8 noundef %x) {
  %r = udiv i8 1, %x
  call i8 @any(i8 0)
  ret i8 %r
}

; expect willreturn_inferred: diverges, new undefined behaviour
define void @src_willreturn_inferred() {
  call i8 @any(i8 0)
  ret void
}
define void @tgt_willreturn_inferred() willreturn {
  call i8 @any(i8 0)
  ret void
}

; expect escaped: diverges, wrong value
define i8 @src_escaped() {
  %p = alloca i8
  call void @take(ptr %p)
  store i8 1, ptr %p
  call i8 @any(i8 0)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_escaped() {
  %p = alloca i8
  call void @take(ptr %p)
  store i8 1, ptr %p
  call i8 @any(i8 0)
  ret i8 1
}

; expect not_escaped: agrees
define i8 @src_not_escaped() {
  %p = alloca i8
  call void @peek(ptr %p)
  store i8 1, ptr %p
  call i8 @any(i8 0)
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @tgt_not_escaped() {
  %p = alloca i8
  call void @peek(ptr %p)
  call i8 @any(i8 0)
  ret i8 1
}

; The callee cannot tell which memory it is given.
; expect written_in_place: agrees
define void @src_written_in_place(ptr noalias dereferenceable(4) %out) nounwind {
  %p = alloca i32
  call void @peek(ptr %p)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %p, i64 4, i1 false)
  ret void
}
define void @tgt_written_in_place(ptr noalias dereferenceable(4) %out) {
  call void @peek(ptr %out)
  ret void
}

; expect tail_marked: diverges, new poison
define void @src_tail_marked() {
  %p = alloca i8
  call void @take(ptr %p)
  ret void
}
define void @tgt_tail_marked() {
  %p = alloca i8
  tail call void @take(ptr %p)
  ret void
}

; expect fresh_is_private: agrees
define void @src_fresh_is_private() {
  %p = call ptr @fresh()
  store i8 1, ptr %p
  ret void
}
define void @tgt_fresh_is_private() {
  %p = call ptr @fresh()
  ret void
}

; expect pure_merged: agrees
define i8 @src_pure_merged(i8 %x) {
  %a = call i8 @pure(i8 %x)
  store i8 1, ptr @g
  %b = call i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_pure_merged(i8 %x) {
  store i8 1, ptr @g
  ret i8 0
}

; expect pure_refined: inconclusive, the result depends on a free choice
define i8 @src_pure_refined() {
  %r = call i8 @pure(i8 poison)
  ret i8 %r
}
define i8 @tgt_pure_refined() {
  %r = call i8 @pure(i8 3)
  ret i8 %r
}

; expect reader_merged: diverges, wrong value
define i8 @src_reader_merged() {
  %a = call i8 @reader()
  store i8 1, ptr @g
  %b = call i8 @reader()
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt_reader_merged() {
  store i8 1, ptr @g
  ret i8 0
}

; expect printf_as_puts: agrees
define void @src_printf_as_puts() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt_printf_as_puts() {
  call i32 @puts(ptr @word)
  ret void
}

; expect extra_newline: diverges, wrong external effects
define void @src_extra_newline() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @tgt_extra_newline() {
  call i32 @puts(ptr @line)
  ret void
}

; expect memcmp_magnitude: agrees
define i32 @src_memcmp_magnitude() {
  %r = call i32 @memcmp(ptr @line, ptr @word, i64 3)
  ret i32 %r
}
define i32 @tgt_memcmp_magnitude() {
  ret i32 1
}

; expect memcmp_zero: diverges, wrong value
define i32 @src_memcmp_zero() {
  %r = call i32 @memcmp(ptr @line, ptr @word, i64 3)
  ret i32 %r
}
define i32 @tgt_memcmp_zero() {
  ret i32 0
}

; expect known_to_llvm: inconclusive, not modelled: a call to lgamma
define double @src_known_to_llvm() {
  %r = call double @lgamma(double 1.0)
  ret double %r
}
define double @tgt_known_to_llvm() {
  ret double 0.0
}

; expect made_endless: diverges, changed termination
define void @src_made_endless() {
  ret void
}
define void @tgt_made_endless() {
  br label %a
a:
  br label %a
}

; Most inputs take too long, which must not use up the search.
; expect long_runs_in_the_way: diverges, wrong value
define i32 @src_long_runs_in_the_way(i32 %n, i32 %m) {
e:
  br label %a
a:
  %i = phi i32 [ 0, %e ], [ %j, %a ]
  %j = add i32 %i, 1
  %c = icmp ult i32 %j, %n
  %d = icmp ult i32 %j, %m
  %k = and i1 %c, %d
  br i1 %k, label %a, label %b
b:
  ret i32 %i
}
define i32 @tgt_long_runs_in_the_way(i32 %n, i32 %m) {
e:
  br label %a
a:
  %i = phi i32 [ 0, %e ], [ %j, %a ]
  %j = add i32 %i, 1
  %c = icmp ult i32 2, %n
  %d = icmp ult i32 %j, %m
  %k = and i1 %c, %d
  br i1 %k, label %a, label %b
b:
  ret i32 %i
}

declare void @copy(ptr byval(i32))

; expect byval_is_only_read: agrees
define void @src_byval_is_only_read(ptr %p) {
  call void @copy(ptr %p)
  ret void
}
define void @tgt_byval_is_only_read(ptr readonly %p) {
  call void @copy(ptr readonly %p)
  ret void
}

; expect flags_under_noundef: agrees
declare float @some_float()
define float @src_flags_under_noundef() {
  %v = call ninf noundef float @some_float()
  ret float %v
}
define noundef float @tgt_flags_under_noundef() {
  %v = call ninf noundef float @some_float()
  ret float %v
}

; expect range_over_callees_noundef: agrees
define i8 @minus_one() {
  ret i8 -1
}
define noundef i8 @defined_minus_one() {
  ret i8 -1
}
define void @src_range_over_callees_noundef() {
  %v = call range(i8 0, 7) i8 @minus_one()
  ret void
}
define void @tgt_range_over_callees_noundef() {
  %v = call range(i8 0, 7) i8 @defined_minus_one()
  ret void
}

; expect range_beside_noundef: diverges, new undefined behaviour
define void @src_range_beside_noundef() {
  %v = call range(i8 0, 7) i8 @minus_one()
  ret void
}
define void @tgt_range_beside_noundef() {
  %v = call noundef range(i8 0, 7) i8 @minus_one()
  ret void
}

; expect last_byte: agrees
@letters = constant [4 x i8] c"abab"
declare ptr @memrchr(ptr, i32, i64)
define ptr @src_last_byte() {
  %p = call ptr @memrchr(ptr @letters, i32 97, i64 4)
  ret ptr %p
}
define ptr @tgt_last_byte() {
  ret ptr getelementptr (i8, ptr @letters, i64 2)
}

; expect block_of_no_stated_alignment: inconclusive, the source is undefined
declare ptr @some_block(i64) allockind("alloc,uninitialized") allocsize(0)
define void @src_block_of_no_stated_alignment() {
  %p = call ptr @some_block(i64 2)
  store i16 0, ptr %p, align 2
  ret void
}
define void @tgt_block_of_no_stated_alignment() {
  %p = alloca i8, i64 2, align 1
  store i16 0, ptr %p, align 2
  ret void
}

; expect malloc_in_name_only: inconclusive, the source is undefined
declare ptr @malloc(i8) allockind("alloc,uninitialized") allocsize(0)
define void @src_malloc_in_name_only() {
  %p = call ptr @malloc(i8 2)
  store i16 0, ptr %p, align 2
  ret void
}
define void @tgt_malloc_in_name_only() {
  %p = alloca i8, i64 2, align 1
  store i16 0, ptr %p, align 2
  ret void
}

; expect memcmp_as_a_branch: agrees
define void @src_memcmp_as_a_branch(i8 %x) {
  %p = alloca i8
  store i8 %x, ptr %p
  %order = call i32 @memcmp(ptr %p, ptr %p, i64 1)
  ret void
}
define void @tgt_memcmp_as_a_branch(i8 %x) {
  %same = icmp eq i8 %x, %x
  br i1 %same, label %end, label %end
end:
  ret void
}

; expect slot_reused_after_a_tail_call: agrees
declare void @keeps_pointer(ptr)
define internal void @shows_a_slot() {
  %slot = alloca i8
  store i8 2, ptr %slot
  call void @keeps_pointer(ptr %slot)
  ret void
}
define void @src_slot_reused_after_a_tail_call() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @keeps_pointer(ptr %slot)
  tail call void @shows_a_slot()
  ret void
}
define void @tgt_slot_reused_after_a_tail_call() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @keeps_pointer(ptr %slot)
  store i8 2, ptr %slot
  call void @keeps_pointer(ptr %slot)
  ret void
}
