; expect: agrees
; Right: The target hangs on the same inputs.

define i8 @src(i8 noundef %stuck) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  %spin = icmp eq i8 %i, %stuck
  br i1 %spin, label %inner, label %latch
latch:
  %next = add nuw i8 %i, 1
  %done = icmp eq i8 %next, 40
  br i1 %done, label %exit, label %outer
exit:
  ret i8 %next
}

define i8 @tgt(i8 noundef %stuck) {
entry:
  %hangs = icmp ult i8 %stuck, 40
  br i1 %hangs, label %spin, label %exit
spin:
  br label %spin
exit:
  ret i8 40
}
