; expect: diverges, changed termination
; Wrong: The callee is not nounwind, so the handler is live: the source returns -1 where the target unwinds.

declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define i32 @src() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ -1, %pad ]
  ret i32 %r
}

define i32 @tgt() {
  call void @may_throw()
  ret i32 0
}
