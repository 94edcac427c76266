; RUN: llc -mtriple=aarch64-unknown-linux-gnu -mcpu=generic -O2 -global-isel -global-isel-abort=2 < %s
; Wrong in: 22

define i64 @f(<3 x i64> %x) {
  %slot = alloca <2 x i96>, align 32
  %v = bitcast <3 x i64> %x to <2 x i96>
  store <2 x i96> %v, ptr %slot, align 32
  %at = getelementptr i8, ptr %slot, i64 8
  %r = load volatile i64, ptr %at, align 8
  ret i64 %r
}
