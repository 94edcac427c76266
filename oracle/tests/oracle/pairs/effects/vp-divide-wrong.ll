; expect: diverges, new undefined behaviour
; Wrong: A zero divisor in a lane that is off is harmless in the source, and UB in a plain udiv.

define <2 x i8> @src(<2 x i8> %a, <2 x i8> %b, <2 x i1> noundef %m) {
  %r = call <2 x i8> @llvm.vp.udiv.v2i8(<2 x i8> %a, <2 x i8> %b, <2 x i1> %m, i32 2)
  ret <2 x i8> %r
}

define <2 x i8> @tgt(<2 x i8> %a, <2 x i8> %b, <2 x i1> noundef %m) {
  %r = udiv <2 x i8> %a, %b
  ret <2 x i8> %r
}
