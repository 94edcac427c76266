; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+66
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef

define void @f(ptr dereferenceable_or_null(8) %a) {
  call void @llvm.memset.p0.i8(ptr align 8 %a, i8 0, i8 0, i1 false)
  ret void
}

declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)
