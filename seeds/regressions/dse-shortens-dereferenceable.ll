; RUN: opt < %s -passes=dse -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in dse, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = ptr own0[2]
; Expected:  returns
; Actual:    is undefined: a pointer is not as dereferenceable as stated
; At fault:  call void @llvm.memset.p0.i8(ptr align 1 dereferenceable(2) %1, i8 0, i8 1, i1 false) ; a pointer is not as dereferenceable as stated

define void @f(ptr %a) {
  call void @llvm.memset.p0.i8(ptr dereferenceable(2) %a, i8 0, i8 2, i1 false)
  store i8 0, ptr %a, align 1
  ret void
}

declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)
