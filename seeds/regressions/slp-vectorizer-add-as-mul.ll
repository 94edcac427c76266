; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 21 22

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [00 00 01 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) {
  %v0 = add i16 1, 0
  %v1 = mul i16 0, 0
  %v2 = getelementptr i8, ptr %a, i64 2
  store i16 %v1, ptr %a, align 2
  store i16 %v0, ptr %v2, align 2
  ret void
}
