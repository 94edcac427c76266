; expect: agrees
; Right: The endless recursion becomes an endless loop.

define internal i1 @halve(i32 %n) {
entry:
  %one = icmp eq i32 %n, 1
  br i1 %one, label %yes, label %again
again:
  %half = lshr i32 %n, 1
  %r = call i1 @halve(i32 %half)
  ret i1 %r
yes:
  ret i1 true
}

define i1 @src(i32 noundef %n) {
  %r = call i1 @halve(i32 %n)
  ret i1 %r
}

define i1 @tgt(i32 noundef %n) {
entry:
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %spin, label %exit
spin:
  br label %spin
exit:
  ret i1 true
}
