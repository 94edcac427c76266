; keep: sdiv
; keep: xor
define internal fastcc i64 @callee(i64 %n) noinline {
  %negative = icmp slt i64 %n, 0
  br i1 %negative, label %divide, label %done
divide:
  %q = sdiv exact i64 %n, 1000
  ret i64 %q
done:
  ret i64 %n
}

define i64 @caller(i64 %n) {
  %r = tail call fastcc i64 @callee(i64 %n)
  %x = xor i64 %r, 77
  ret i64 %x
}
; ---
define void @f() {
  %v0 = xor i8 0, 0
  %v1 = sdiv i8 0, 0
  ret void
}
