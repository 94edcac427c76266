; A candidate may shorten the result of a shuffle whose operands it has already made scalars.
; keep: shufflevector
; keep: define <
define <8 x i8> @f(<4 x i8> %a) {
  %wide = shufflevector <4 x i8> %a, <4 x i8> poison, <8 x i32> <i32 0, i32 1, i32 0, i32 2, i32 1, i32 1, i32 3, i32 2>
  ret <8 x i8> %wide
}
; ---
define <2 x i8> @f() {
  %v0 = shufflevector <2 x i8> zeroinitializer, <2 x i8> zeroinitializer, <2 x i32> zeroinitializer
  ret <2 x i8> zeroinitializer
}
