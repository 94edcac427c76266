; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-cgscc, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr null
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  call void @llvm.assume(i1 noundef true) memory(write) nofree willreturn [ "nonnull"(ptr %v0) ] ; a noundef value is poison or undef

define void @f(ptr %a) {
  %v0 = getelementptr i8, ptr %a, i64 1
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %v0) ]
  ret void
}

declare void @llvm.assume(i1)
