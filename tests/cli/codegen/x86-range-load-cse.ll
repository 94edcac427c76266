; RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -O2 < %s
; Wrong in: 16
; Right in: 19

define i8 @f(i8 %x) {
  %slot = alloca i8
  store volatile i8 %x, ptr %slot
  %narrow = load i8, ptr %slot, !range !0
  %plain = load i8, ptr %slot
  %r = lshr i8 %plain, 2
  ret i8 %r
}
!0 = !{i8 0, i8 4}
