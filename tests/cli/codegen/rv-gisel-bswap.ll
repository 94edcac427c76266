; RUN: llc -mtriple=riscv64-unknown-linux-gnu -mcpu=generic-rv64 -mattr=+m,+a,+f,+d,+c -O2 -global-isel -global-isel-abort=2 -target-abi=lp64d < %s
; Wrong in: 22

define i64 @f(i64 %x) {
  %r = call i64 @llvm.bswap.i64(i64 %x)
  ret i64 %r
}
declare i64 @llvm.bswap.i64(i64)
