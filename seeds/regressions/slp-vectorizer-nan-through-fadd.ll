; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22 23

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; *mem0+68 = float nan(0x7fc00000); seed 57464
; Expected:  leaves the bytes [04 99 86 e5 00 00 c0 7f] at mem0+64
; Actual:    leaves the bytes [04 99 86 e5 00 00 c0 ff] at mem0+64

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) {
  %v0 = getelementptr i8, ptr %a, i64 4
  %v1 = load float, ptr %v0, align 4
  %v2 = load float, ptr %a, align 4
  %v3 = fadd float %v2, 0.000000e+00
  store float %v3, ptr %a, align 4
  store float %v1, ptr %v0, align 4
  ret void
}
