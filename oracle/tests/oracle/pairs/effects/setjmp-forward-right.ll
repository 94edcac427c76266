; expect: agrees
; Right: Only the branch is inverted; the heap cell is still written and read.

@env = global [200 x i8] zeroinitializer, align 16
declare noalias ptr @malloc(i64)
declare i32 @_setjmp(ptr) returns_twice nounwind
declare void @may_jump(ptr) nounwind

define i32 @src() {
entry:
  %cell = call ptr @malloc(i64 4)
  store i32 1, ptr %cell
  %again = call i32 @_setjmp(ptr @env) returns_twice
  %first = icmp eq i32 %again, 0
  br i1 %first, label %try, label %caught
try:
  store i32 2, ptr %cell
  call void @may_jump(ptr @env)
  ret i32 0
caught:
  %v = load i32, ptr %cell
  ret i32 %v
}

define i32 @tgt() {
entry:
  %cell = call ptr @malloc(i64 4)
  store i32 1, ptr %cell
  %again = call i32 @_setjmp(ptr @env) returns_twice
  %second = icmp ne i32 %again, 0
  br i1 %second, label %caught, label %try
try:
  store i32 2, ptr %cell
  call void @may_jump(ptr @env)
  ret i32 0
caught:
  %v = load i32, ptr %cell
  ret i32 %v
}
