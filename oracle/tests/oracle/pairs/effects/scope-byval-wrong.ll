; expect: diverges, new poison
; Wrong: The call now reads %obj but keeps the scope that the store to %obj is declared not to alias: UB.

define i64 @peek(ptr byval(i64) align 8 %arg) memory(argmem: read) {
  %v = load i64, ptr %arg, align 8
  ret i64 %v
}

define i64 @src(ptr align 8 %obj, i64 %x) {
  %copy = alloca i64, align 8
  store i64 %x, ptr %obj, align 8, !noalias !2
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %copy, ptr align 8 %obj, i64 8, i1 false)
  %r = call i64 @peek(ptr byval(i64) align 8 %copy), !alias.scope !2
  ret i64 %r
}

define i64 @tgt(ptr align 8 %obj, i64 %x) {
  store i64 %x, ptr %obj, align 8, !noalias !2
  %r = call i64 @peek(ptr byval(i64) align 8 %obj), !alias.scope !2
  ret i64 %r
}

!0 = distinct !{!0, !"domain"}
!1 = distinct !{!1, !0, !"first"}
!2 = !{!1}
!3 = distinct !{!3, !0, !"second"}
!4 = !{!3}
