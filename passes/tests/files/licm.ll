; RUN: misfold opt -S -passes='loop-mssa(licm)' %s

@g = global i32 0
@h = global i32 0

define void @hoists_what_surely_runs(ptr %p, i32 %d, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p, !noundef !{}
  %step = udiv i32 %x, %d
  %next = add i32 %i, %step
  %done = icmp uge i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @speculates_without_noundef(i1 %c, i1 %again) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %latch
then:
  %x = load i32, ptr @g, !range !{i32 0, i32 9}, !noundef !{}
  %third = sdiv i32 %x, 3
  call void @observe(i32 %third)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define i32 @sinks_to_the_exit(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %square = mul i32 %i, %i
  %r = add i32 %square, 1
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %r
}

define void @promotes_a_sum() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 10
  br i1 %more, label %body, label %exit
body:
  %sum = load i32, ptr @g
  %added = add i32 %sum, %i
  store i32 %added, ptr @g
  store i32 %i, ptr @h
  %next = add i32 %i, 1
  br label %loop
exit:
  ret void
}

define i32 @promotes_a_guarded_store_to_a_slot(i1 %c, i1 %again) {
entry:
  %slot = alloca i32
  store i32 0, ptr %slot
  br label %loop
loop:
  br i1 %c, label %then, label %latch
then:
  store i32 1, ptr %slot
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  %r = load i32, ptr %slot
  ret i32 %r
}

define void @keeps_what_is_guarded(i1 %c, i1 %again, ptr %p, i32 %d) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %latch
then:
  %x = load i32, ptr %p
  %quotient = udiv i32 7, %d
  %negated = sdiv i32 %d, -1
  call void (i32, ...) @observe_all(i32 %x, i32 %quotient, i32 %negated)
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keeps_guarded_store(i1 %c, i1 %again) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %latch
then:
  store i32 1, ptr @g
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keeps_division_behind_an_endless_loop(i1 %spin, i1 %again, i32 %d) {
entry:
  br label %loop
loop:
  br label %inner
inner:
  br i1 %spin, label %inner, label %latch
latch:
  %quotient = udiv i32 7, %d
  call void @observe(i32 %quotient)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keeps_all_around_a_call_that_may_unwind(i1 %again, i32 %d) {
entry:
  br label %loop
loop:
  store i32 1, ptr @g
  call void @observe(i32 0)
  %quotient = udiv i32 7, %d
  call void @observe(i32 %quotient)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @keeps_accesses_that_may_alias(ptr %p, ptr %q, i1 %again) {
entry:
  br label %loop
loop:
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

declare void @observe(i32) memory(inaccessiblemem: readwrite)
declare void @observe_all(i32, ...) memory(inaccessiblemem: readwrite)
