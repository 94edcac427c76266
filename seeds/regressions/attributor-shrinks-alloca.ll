; RUN: opt < %s -passes=attributor -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: a pointer is not as dereferenceable as stated
; At fault:  call void @f1(ptr align 2 nocapture dereferenceable(2) noalias nofree nonnull noundef writeonly %v01) memory(write) nofree nosync nounwind willreturn ; a pointer is not as dereferenceable as stated

define void @f() {
  %v0 = alloca i16, align 2
  call void @f1(ptr %v0)
  ret void
}

define void @f1(ptr %a) {
  store i8 0, ptr %a, align 1
  ret void
}
