; expect: agrees
; Right: The copy and the original are distinct live objects.

define i1 @is_at(ptr byval(i32) align 4 %copy, ptr %where) memory(argmem: read) {
  %same = icmp eq ptr %copy, %where
  ret i1 %same
}

define i1 @src(ptr align 4 dereferenceable(4) %p) {
  %r = call i1 @is_at(ptr byval(i32) align 4 %p, ptr %p)
  ret i1 %r
}

define i1 @tgt(ptr align 4 dereferenceable(4) %p) {
  ret i1 false
}
