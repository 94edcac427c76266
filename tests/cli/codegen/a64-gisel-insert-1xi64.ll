; RUN: llc -mtriple=aarch64-unknown-linux-gnu -mcpu=generic -O2 -global-isel -global-isel-abort=2 < %s
; Wrong in: 22

define <1 x i64> @f(<1 x i64> %x, <1 x i64> %y) {
  %r = call <1 x i64> @llvm.vector.insert.v1i64.v1i64(<1 x i64> %x, <1 x i64> %y, i64 0)
  ret <1 x i64> %r
}
declare <1 x i64> @llvm.vector.insert.v1i64.v1i64(<1 x i64>, <1 x i64>, i64)
