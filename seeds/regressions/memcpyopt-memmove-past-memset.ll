; RUN: opt < %s -passes=memcpyopt -S
; Fails on: 20 21 22

; Found by misfold: miscompile in memcpyopt, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr huge1+72; seed 7303
; Expected:  leaves the bytes [00 00 00 00 00 00 c0 c0] at huge1+320
; Actual:    leaves the bytes [00 00 00 00 00 00 00 c0] at huge1+320

define void @f(ptr %a) {
  call void @llvm.memset.p0.i8(ptr %a, i8 0, i8 -1, i1 false)
  %v0 = getelementptr i8, ptr %a, i64 1
  call void @llvm.memmove.p0.p0.i8(ptr %a, ptr %v0, i8 -1, i1 false)
  ret void
}

declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)

declare void @llvm.memmove.p0.p0.i8(ptr, ptr, i8, i1)
