; expect: diverges, wrong value
; Wrong: The carried element is the last active lane of %prev, %len - 1, which is lane 3 only for a full vector.

define <4 x i8> @src(<4 x i8> %prev, <4 x i8> %cur, i32 noundef range(i32 1, 5) %len) {
  %r = call <4 x i8> @llvm.experimental.vp.splice.v4i8(<4 x i8> %prev, <4 x i8> %cur, i32 -1, <4 x i1> splat (i1 true), i32 %len, i32 4)
  ret <4 x i8> %r
}

define <4 x i8> @tgt(<4 x i8> %prev, <4 x i8> %cur, i32 noundef range(i32 1, 5) %len) {
  %r = shufflevector <4 x i8> %prev, <4 x i8> %cur, <4 x i32> <i32 3, i32 4, i32 5, i32 6>
  ret <4 x i8> %r
}
