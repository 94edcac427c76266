; expect: departs, wide-poison
; The load reads only the good lane, but the bitcast is poison if any lane is.

define i8 @src(i8 noundef %x) {
entry:
  %p = alloca <2 x i8>
  %v = insertelement <2 x i8> poison, i8 %x, i32 0
  store <2 x i8> %v, ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt(i8 noundef %x) {
entry:
  %v = insertelement <2 x i8> poison, i8 %x, i32 0
  %w = bitcast <2 x i8> %v to i16
  %r = trunc i16 %w to i8
  ret i8 %r
}
