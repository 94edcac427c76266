; RUN: opt < %s -passes=vector-combine -S
; Fails on: 18 19 20 21 22

; Found by misfold: miscompile in vector-combine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 61645
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+80
; Actual:    leaves the bytes [00 00 e3 0a 87 78 ec ef] at mem0+80

define void @f(ptr %a) {
  %v0 = shufflevector <3 x i32> zeroinitializer, <3 x i32> poison, <6 x i32> zeroinitializer
  %v1 = bitcast <6 x i32> %v0 to <8 x i24>
  store <8 x i24> %v1, ptr %a, align 32
  ret void
}
