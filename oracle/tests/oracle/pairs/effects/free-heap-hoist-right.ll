; expect: agrees
; Right: The load stays under its condition; only the returns are merged.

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
entry:
  %box = call ptr @_Znwm(i64 8)
  store i8 3, ptr %box
  %taken = call i1 @offer(ptr %box)
  br i1 %taken, label %done, label %read
read:
  %v = load i8, ptr %box
  br label %done
done:
  %r = phi i8 [ 0, %entry ], [ %v, %read ]
  ret i8 %r
}
