; expect: diverges, changed termination
; Wrong: For 0 the recursion never ends, and nothing is mustprogress or willreturn.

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
  ret i1 true
}
