; RUN: llc -mtriple=riscv64-unknown-linux-gnu -mcpu=generic-rv64 -mattr=+m,+a,+f,+d,+c,+v -O2 -target-abi=lp64d < %s
; Wrong in: 19
; Right in: 22

define i16 @f(<4 x i16> %x, <4 x i16> %y) {
  %slot = alloca <4 x i16>, align 8
  %mixed = shufflevector <4 x i16> %x, <4 x i16> %y, <4 x i32> <i32 poison, i32 4, i32 1, i32 5>
  store <4 x i16> %mixed, ptr %slot, align 8
  %third = getelementptr i16, ptr %slot, i64 2
  %r = load volatile i16, ptr %third, align 2
  ret i16 %r
}
