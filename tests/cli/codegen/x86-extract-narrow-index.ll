; RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -O2 < %s
; Wrong in: 15
; Right in: 16

define i16 @f(<4 x i16> %v, i2 %i) {
  %r = extractelement <4 x i16> %v, i2 %i
  ret i16 %r
}
