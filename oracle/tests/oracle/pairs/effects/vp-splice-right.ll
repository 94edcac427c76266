; expect: agrees
; Right: Lane %len - 1 of %prev is followed by the first three lanes of %cur.

define <4 x i8> @src(<4 x i8> %prev, <4 x i8> %cur, i32 noundef range(i32 1, 5) %len) {
  %r = call <4 x i8> @llvm.experimental.vp.splice.v4i8(<4 x i8> %prev, <4 x i8> %cur, i32 -1, <4 x i1> splat (i1 true), i32 %len, i32 4)
  ret <4 x i8> %r
}

define <4 x i8> @tgt(<4 x i8> %prev, <4 x i8> %cur, i32 noundef range(i32 1, 5) %len) {
  %last = sub i32 %len, 1
  %carry = extractelement <4 x i8> %prev, i32 %last
  %up = shufflevector <4 x i8> %cur, <4 x i8> poison, <4 x i32> <i32 poison, i32 0, i32 1, i32 2>
  %r = insertelement <4 x i8> %up, i8 %carry, i32 0
  ret <4 x i8> %r
}
