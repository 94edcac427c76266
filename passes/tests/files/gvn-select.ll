; RUN: misfold opt -S -passes=gvn %s

define i32 @in_one_block(ptr %a, ptr %b, ptr %c) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  %least = select i1 %less, ptr %a, ptr %b
  %r = load i32, ptr %least
  store i32 0, ptr %c
  ret i32 %r
}

define i32 @through_a_phi(ptr %a, ptr %b, i1 %search) {
entry:
  br i1 %search, label %compare, label %default
compare:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  %least = select i1 %less, ptr %a, ptr %b
  br label %join
default:
  br label %join
join:
  %p = phi ptr [ %least, %compare ], [ %b, %default ]
  %r = load i32, ptr %p
  ret i32 %r
}

; One load is left in the loop, and none after it.
define i32 @min_element(ptr %first, ptr %last) {
entry:
  %second = getelementptr inbounds i32, ptr %first, i64 1
  br label %loop
loop:
  %it = phi ptr [ %second, %entry ], [ %next, %loop ]
  %best = phi ptr [ %first, %entry ], [ %better, %loop ]
  %x = load i32, ptr %it
  %y = load i32, ptr %best
  %less = icmp slt i32 %x, %y
  %better = select i1 %less, ptr %it, ptr %best
  %next = getelementptr inbounds i32, ptr %it, i64 1
  %done = icmp eq ptr %next, %last
  br i1 %done, label %exit, label %loop
exit:
  %found = phi ptr [ %better, %loop ]
  %r = load i32, ptr %found
  ret i32 %r
}

define i32 @from_stores_at_an_offset(i1 %c) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  %a1 = getelementptr i32, ptr %a, i64 1
  %b1 = getelementptr i32, ptr %b, i64 1
  store i32 3, ptr %a1
  store i32 4, ptr %b1
  %p = select i1 %c, ptr %a, ptr %b
  %p1 = getelementptr i32, ptr %p, i64 1
  %r = load i32, ptr %p1
  ret i32 %r
}

define i8 @drops_the_range(i1 %c, ptr %a, ptr %b) {
  %x = load i8, ptr %a, !range !{i8 0, i8 2}
  %y = load i8, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %r = load i8, ptr %p
  ret i8 %r
}

define i32 @keeps_load_after_a_store(ptr %a, ptr %b, ptr %c) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  store i32 0, ptr %c
  %least = select i1 %less, ptr %a, ptr %b
  %r = load i32, ptr %least
  ret i32 %r
}

define i32 @keeps_load_after_an_invoke(ptr %a, ptr %b) personality ptr @personality {
entry:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %less = icmp slt i32 %x, %y
  %least = select i1 %less, ptr %a, ptr %b
  invoke void @anything() to label %after unwind label %pad
after:
  %r = load i32, ptr %least
  ret i32 %r
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

define ptr @keeps_min_element_that_writes(ptr %first, ptr %last, ptr %count) {
entry:
  br label %loop
loop:
  %it = phi ptr [ %last, %entry ], [ %next, %loop ]
  %best = phi ptr [ %first, %entry ], [ %better, %loop ]
  %x = load i32, ptr %it
  %y = load i32, ptr %best
  store i32 0, ptr %count
  %less = icmp slt i32 %x, %y
  %better = select i1 %less, ptr %it, ptr %best
  %next = getelementptr i32, ptr %it, i64 -1
  %done = icmp eq ptr %next, %first
  br i1 %done, label %exit, label %loop
exit:
  ret ptr %better
}

define i16 @keeps_load_of_another_type(ptr %a, ptr %b) {
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  %less = icmp slt i8 %x, %y
  %least = select i1 %less, ptr %a, ptr %b
  %r = load i16, ptr %least
  ret i16 %r
}

define i8 @keeps_atomic_load(ptr %a, ptr %b) {
  %x = load i8, ptr %a
  %y = load i8, ptr %b
  %less = icmp slt i8 %x, %y
  %least = select i1 %less, ptr %a, ptr %b
  %r = load atomic i8, ptr %least unordered, align 1
  ret i8 %r
}

declare void @anything()
declare i32 @personality(...)
