; keep: call
; keep: @llvm.smax.v
; keep: shufflevector
define <8 x i64> @wide(<8 x i64> %x, <8 x i64> %y) {
  %m = call <8 x i64> @llvm.smax.v8i64(<8 x i64> %x, <8 x i64> splat (i64 9223372036854775807))
  %s = shufflevector <8 x i64> %m, <8 x i64> %y, <8 x i32> <i32 7, i32 14, i32 5, i32 12, i32 3, i32 10, i32 1, i32 8>
  ret <8 x i64> %s
}
; ---
define void @f() {
  %v0 = call <2 x i8> @llvm.smax.v2i8(<2 x i8> zeroinitializer, <2 x i8> zeroinitializer)
  %v1 = shufflevector <2 x i8> zeroinitializer, <2 x i8> zeroinitializer, <2 x i32> zeroinitializer
  ret void
}

declare <2 x i8> @llvm.smax.v2i8(<2 x i8>, <2 x i8>)
