; RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=x86-64 -O2 < %s
; Wrong in: 15
; Right in: 16

define i11 @f(i11 %x) {
  %l = call i11 @llvm.fshl.i11(i11 %x, i11 %x, i11 7)
  %r = call i11 @llvm.fshr.i11(i11 %l, i11 %l, i11 3)
  ret i11 %r
}
declare i11 @llvm.fshl.i11(i11, i11, i11)
declare i11 @llvm.fshr.i11(i11, i11, i11)
