; RUN: opt < %s -passes=dse -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in dse, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  never writes mem0+56
; Actual:    writes mem0+56, which may be read-only or in use by another thread

define void @f(ptr %a) {
  call void @llvm.memset.p0.i4(ptr %a, i8 0, i4 -1, i1 false)
  store double 0.000000e+00, ptr %a, align 8
  ret void
}

declare void @llvm.memset.p0.i4(ptr, i8, i4, i1)
