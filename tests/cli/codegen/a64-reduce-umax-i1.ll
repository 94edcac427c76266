; RUN: llc -mtriple=aarch64-unknown-linux-gnu -mcpu=generic -O2 -global-isel=0 < %s
; Wrong in: 16
; Right in: 19

define i1 @f(<3 x i8> %x) {
  %low = trunc <3 x i8> %x to <3 x i1>
  %r = call i1 @llvm.vector.reduce.umax.v3i1(<3 x i1> %low)
  ret i1 %r
}
declare i1 @llvm.vector.reduce.umax.v3i1(<3 x i1>)
