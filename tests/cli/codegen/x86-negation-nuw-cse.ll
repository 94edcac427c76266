; RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -O2 < %s
; Wrong in: 16
; Right in: 19

define i64 @f(i64 %x) {
  %slot = alloca i64, align 8
  %neg = sub nuw i64 0, %x
  store volatile i64 %neg, ptr %slot, align 8
  %same = udiv i64 %x, 1
  %t = sub i64 7, %same
  %r = add i64 %t, -7
  ret i64 %r
}
