; expect: agrees
; Right: The first store is sunk into a cleanup, so the caller sees 10 on unwinding; noalias hides it from the
; callee.

declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define void @src(ptr noalias %state) {
  store i16 10, ptr %state
  call void @may_throw()
  store i16 20, ptr %state
  ret void
}

define void @tgt(ptr noalias %state) personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %ok unwind label %pad
ok:
  store i16 20, ptr %state
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  store i16 10, ptr %state
  resume { ptr, i32 } %e
}
