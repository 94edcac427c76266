; RUN: opt < %s -passes='scalarizer<load-store>' -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in scalarizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 25549
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 5f 00 00 00 00] at mem0+64

define void @f(ptr %a) {
  store <2 x i24> zeroinitializer, ptr %a, align 8
  ret void
}
