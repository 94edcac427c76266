; expect: diverges, new undefined behaviour
; Wrong: A heap block is dereferenceable only until it is freed, and @offer may free it and return true.

declare noalias nonnull ptr @_Znwm(i64)
declare noundef i1 @offer(ptr)

define i8 @src() {
entry:
  %box = call ptr @_Znwm(i64 8)
  store i8 3, ptr %box
  %taken = call i1 @offer(ptr %box)
  br i1 %taken, label %gone, label %read
read:
  %v = load i8, ptr %box
  ret i8 %v
gone:
  ret i8 0
}

define i8 @tgt() {
  %box = call ptr @_Znwm(i64 8)
  store i8 3, ptr %box
  %taken = call i1 @offer(ptr %box)
  %v = load i8, ptr %box
  %r = select i1 %taken, i8 0, i8 %v
  ret i8 %r
}
