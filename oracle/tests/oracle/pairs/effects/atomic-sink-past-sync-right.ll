; expect: agrees
; Right: The first store is overwritten before any other thread can have the pointer, and the last stays above
; the last call.

declare noalias ptr @malloc(i64)
declare void @step() nounwind willreturn

define ptr @src() {
entry:
  %node = call ptr @malloc(i64 4)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %node
  call void @step()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %node
}

define ptr @tgt() {
  %node = call ptr @malloc(i64 4)
  call void @step()
  store i32 1, ptr %node
  call void @step()
  ret ptr %node
}
