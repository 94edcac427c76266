; RUN: misfold opt -S -passes=gvn %s

@table = constant [3 x i16] [i16 5, i16 6, i16 7]

define i8 @merges_and_drops_flags(i8 %x, i8 %y) {
  %a = add nsw nuw i8 %x, %y
  %b = add nuw i8 %y, %x
  %r = mul i8 %a, %b
  ret i8 %r
}

define i8 @forwards_part_of_a_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  %r = load i8, ptr %q
  ret i8 %r
}

define i16 @reads_memset_and_constant(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
  %x = load i16, ptr %p
  %slot = getelementptr i16, ptr @table, i64 2
  %y = load i16, ptr %slot
  %r = add i16 %x, %y
  ret i16 %r
}

define i8 @private_slot_survives_a_call() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @anything(ptr null)
  %r = load i8, ptr %slot
  ret i8 %r
}

define i8 @fully_redundant(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  store i8 2, ptr %q
  br label %join
join:
  %at = phi ptr [ %p, %left ], [ %q, %right ]
  %r = load i8, ptr %at
  ret i8 %r
}

define i8 @partly_redundant_on_a_critical_edge(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %join
left:
  store i8 1, ptr %p
  br label %join
join:
  %r = load i8, ptr %p
  ret i8 %r
}

define void @carried_round_a_loop(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %a, i64 %i
  %to = getelementptr i32, ptr %a, i64 %next
  %x = load i32, ptr %from
  %y = mul i32 %x, 3
  store i32 %y, ptr %to
  %done = icmp eq i64 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i8 @keeps_load_behind_a_call_that_may_exit(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %join
left:
  store i8 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @keeps_load_of_an_escaped_slot() {
  %slot = alloca i8
  store i8 1, ptr %slot
  call void @anything(ptr %slot)
  %r = load i8, ptr %slot
  ret i8 %r
}

; The other bytes may be poison.
define i8 @keeps_load_inside_a_wider_load(ptr %p, ptr %out) {
  %wide = load i32, ptr %p
  %r = load i8, ptr %p
  store i32 %wide, ptr %out
  ret i8 %r
}

define i8 @keeps_load_after_a_fence(ptr %p) {
  store i8 1, ptr %p
  fence acquire
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @keeps_volatile_load(ptr %p) {
  store i8 1, ptr %p
  %r = load volatile i8, ptr %p
  ret i8 %r
}

define i8 @keeps_optnone(i8 %x) noinline optnone {
  %r = add i8 %x, 0
  ret i8 %r
}

declare void @anything(ptr)
declare void @may_exit() memory(none)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
