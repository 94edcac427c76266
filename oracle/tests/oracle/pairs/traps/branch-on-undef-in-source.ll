; expect: inconclusive, the source is undefined
; Branching on undef is undefined behaviour, so the source constrains nothing.

define i8 @src() {
entry:
  br i1 undef, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2
}

define i8 @tgt() {
entry:
  ret i8 3
}
