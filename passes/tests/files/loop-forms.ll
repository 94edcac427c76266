; RUN: misfold opt -S -passes=loop-simplify,lcssa,dce %s

define i8 @nested(i1 %skip, i1 %c, i8 %n) {
entry:
  br i1 %skip, label %exit, label %outer
outer:
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %next, %inner ], [ %i, %latch ]
  %unused = phi i8 [ 0, %outer ], [ %unused, %inner ], [ %i, %latch ]
  %next = add i8 %i, 1
  br i1 %c, label %inner, label %latch
latch:
  switch i8 %n, label %inner [ i8 0, label %outer
                               i8 1, label %exit ]
exit:
  %r = phi i8 [ 0, %entry ], [ %next, %latch ]
  ret i8 %r
}

define void @keeps_edges_into_a_landing_pad() personality ptr @personality {
entry:
  invoke void @anything() to label %preheader unwind label %pad
preheader:
  br label %loop
loop:
  invoke void @anything() to label %loop unwind label %pad
pad:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

declare void @anything()
declare i32 @personality(...)
