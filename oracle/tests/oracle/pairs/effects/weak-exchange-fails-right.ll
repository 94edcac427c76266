; expect: agrees
; Right: a weak exchange may always fail.
define i1 @src(ptr %p) {
  %r = cmpxchg weak ptr %p, i8 0, i8 0 monotonic monotonic
  %s = extractvalue {i8,i1} %r, 1
  ret i1 %s
}

define i1 @tgt(ptr %p) {
  ret i1 false
}
