; RUN: llc -mtriple=aarch64-unknown-linux-gnu -mcpu=generic -O0 -global-isel=0 < %s
; Wrong in: 22

define i64 @f(i16 signext %x) {
  %r = sext i16 %x to i64
  ret i64 %r
}
