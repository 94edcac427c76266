; expect: agrees
; Right: a comparison of pointers looks at their address bits alone.
target datalayout = "p:64:64:64:32"
define i1 @src(i32 %a) {
  %z = zext i32 %a to i64
  %s = shl i64 %z, 32
  %p = inttoptr i64 %s to ptr
  %r = icmp eq ptr %p, null
  ret i1 %r
}

define i1 @tgt(i32 %a) {
  ret i1 true
}
