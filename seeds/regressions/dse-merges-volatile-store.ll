; RUN: opt < %s -passes=dse -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in dse, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  makes 1 volatile accesses [write 1 bytes at mem0+64]
; Actual:    makes 0 volatile accesses []

define void @f(ptr %a) {
  store i16 0, ptr %a, align 2
  store volatile i8 0, ptr %a, align 1
  ret void
}
