; expect: diverges, wrong external effects
; Wrong: the callee can follow the pointer in its argument, and sees 2 where the source showed 1.
declare void @print(ptr)

define void @src() {
  %v = alloca i32
  %args = alloca ptr
  store i32 1, ptr %v
  store ptr %v, ptr %args
  call void @print(ptr %args)
  ret void
}

define void @tgt() {
  %v = alloca i32
  %args = alloca ptr
  store i32 2, ptr %v
  store ptr %v, ptr %args
  call void @print(ptr %args)
  ret void
}
