; expect: agrees
; Right: this callee gives no poison for a defined argument. LLVM 22's instsimplify does this.
declare i8 @k(i8) nocreateundeforpoison

define i8 @src(i8 noundef %x) {
  %r = call i8 @k(i8 %x)
  %f = freeze i8 %r
  ret i8 %f
}

define i8 @tgt(i8 noundef %x) {
  %r = call i8 @k(i8 %x)
  ret i8 %r
}
