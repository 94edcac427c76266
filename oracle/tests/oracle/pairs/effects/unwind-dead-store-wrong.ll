; expect: diverges, wrong memory
; Wrong: The callee cannot read %state, but it is not nounwind and %state is not dead_on_unwind: a handler in
; the caller must see 10.

declare void @may_throw()
declare i32 @__gxx_personality_v0(...)

define void @src(ptr noalias %state) {
  store i16 10, ptr %state
  call void @may_throw()
  store i16 20, ptr %state
  ret void
}

define void @tgt(ptr noalias %state) {
  call void @may_throw()
  store i16 20, ptr %state
  ret void
}
