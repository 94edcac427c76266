; RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -O0 < %s
; Wrong in: 22

define i64 @f(i64 %x) {
  %r = sdiv exact i64 %x, -9223372036854775808
  ret i64 %r
}
