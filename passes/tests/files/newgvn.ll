; RUN: misfold opt -S -passes=newgvn %s

define i8 @switch_case(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 4, label %four ]
four:
  %r = add i8 %x, 1
  ret i8 %r
other:
  ret i8 %x
}

define i8 @switch_case_on_a_critical_edge(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 4, label %join ]
other:
  br label %join
join:
  %r = phi i8 [ %x, %entry ], [ %x, %other ]
  ret i8 %r
}

define i8 @both_sides_of_and(i8 %x, i8 %y) {
entry:
  %a = icmp eq i8 %x, 2
  %b = icmp eq i8 3, %y
  %both = select i1 %a, i1 %b, i1 false
  br i1 %both, label %then, label %else
then:
  %r = mul i8 %x, %y
  ret i8 %r
else:
  ret i8 %x
}

define i1 @assumed_comparison(i8 %x, i8 %y) {
  %less = icmp ult i8 %x, %y
  call void @llvm.assume(i1 %less)
  %r = icmp ule i8 %y, %x
  ret i1 %r
}

define float @nonzero_float(float %x) {
entry:
  %differs = fcmp une float %x, 2.0
  br i1 %differs, label %else, label %then
then:
  ret float %x
else:
  ret float 0.0
}

; Only an optimist sees that the two counters are one. The survivor loses its flag.
define i8 @twin_counters(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i8 [ 0, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i8 %i, 1
  %j.next = add i8 %j, 1
  %done = icmp eq i8 %j.next, %n
  br i1 %done, label %exit, label %loop
exit:
  %r = sub i8 %i, %j
  ret i8 %r
}

define i8 @store_on_an_edge_never_taken(ptr %p, i1 %again) {
entry:
  store i8 1, ptr %p
  br label %loop
loop:
  %x = load i8, ptr %p
  %changed = icmp ne i8 %x, 1
  br i1 %changed, label %change, label %latch
change:
  store i8 2, ptr %p
  br label %latch
latch:
  br i1 %again, label %loop, label %exit
exit:
  ret i8 %x
}

define i8 @keeps_shared_target(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %small
                               i8 2, label %small
                               i8 3, label %other ]
small:
  ret i8 %x
other:
  ret i8 %x
}

define ptr @keeps_equal_pointers_apart(ptr %p, ptr %q) {
entry:
  %same = icmp eq ptr %p, %q
  br i1 %same, label %then, label %else
then:
  ret ptr %q
else:
  ret ptr null
}

define float @keeps_float_that_may_be_nan_or_zero(float %x) {
entry:
  %unordered = fcmp ueq float %x, 2.0
  br i1 %unordered, label %first, label %next
first:
  ret float %x
next:
  %zero = fcmp oeq float %x, 0.0
  br i1 %zero, label %second, label %else
second:
  ret float %x
else:
  ret float 1.0
}

; %x may be poison, which is worse than undef.
define i8 @keeps_phi_of_undef(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %r = phi i8 [ undef, %entry ], [ %x, %then ]
  ret i8 %r
}

declare void @llvm.assume(i1)
