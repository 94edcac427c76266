; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-cgscc, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: a pointer is not as dereferenceable as stated
; At fault:  call void @llvm.memset.p0.i8(ptr nocapture dereferenceable(32) nonnull noundef writeonly %a, i8 noundef 0, i8 noundef 0, i1 noundef false) memory(write) nofree willreturn ; a pointer is not as dereferenceable as stated

define void @f(ptr dereferenceable(32) %a) #0 {
  call void @f1(ptr %a)
  ret void
}

define internal void @f1(ptr byval([16 x i8]) %a) {
  call void @llvm.memset.p0.i8(ptr %a, i8 0, i8 0, i1 false)
  ret void
}

declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)

attributes #0 = { "target-cpu"="pentium4" }
