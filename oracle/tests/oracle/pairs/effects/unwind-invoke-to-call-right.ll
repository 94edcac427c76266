; expect: agrees
; Right: Only the return is duplicated; the unwind edge stays.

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

define i32 @tgt() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 -1
done:
  ret i32 0
}
