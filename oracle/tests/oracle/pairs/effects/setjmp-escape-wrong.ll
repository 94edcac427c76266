; expect: diverges, wrong value
; Wrong: The pointer escapes in a block that runs before the second return, although no edge leads from it, so
; %alias is %cell.

@env = global [200 x i8] zeroinitializer, align 16
@link = global ptr null
declare noalias nonnull ptr @_Znwm(i64)
declare i32 @_setjmp(ptr) returns_twice nounwind
declare void @longjmp(ptr, i32) noreturn nounwind

define i32 @src() {
entry:
  %cell = call ptr @_Znwm(i64 4)
  %again = call i32 @_setjmp(ptr @env) returns_twice
  %first = icmp eq i32 %again, 0
  br i1 %first, label %try, label %caught
try:
  store ptr %cell, ptr @link
  call void @longjmp(ptr @env, i32 1)
  unreachable
caught:
  store i32 3, ptr %cell
  %alias = load ptr, ptr @link
  store i32 4, ptr %alias
  %r = load i32, ptr %cell
  ret i32 %r
}

define i32 @tgt() {
entry:
  %cell = call ptr @_Znwm(i64 4)
  %again = call i32 @_setjmp(ptr @env) returns_twice
  %first = icmp eq i32 %again, 0
  br i1 %first, label %try, label %caught
try:
  store ptr %cell, ptr @link
  call void @longjmp(ptr @env, i32 1)
  unreachable
caught:
  store i32 3, ptr %cell
  %alias = load ptr, ptr @link
  store i32 4, ptr %alias
  ret i32 3
}
