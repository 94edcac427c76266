; expect: diverges, new undefined behaviour
; Wrong: The cleanup resumes, and unwinding out of a nounwind function is UB.

declare void @may_throw()
declare void @tidy() nounwind
declare i32 @__gxx_personality_v0(...)

define void @src() personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}

define void @tgt() nounwind personality ptr @__gxx_personality_v0 {
entry:
  invoke void @may_throw() to label %ok unwind label %pad
ok:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @tidy()
  resume { ptr, i32 } %e
}
