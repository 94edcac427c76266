; RUN: opt < %s -passes=load-store-vectorizer -S
; Fails on: 22 23

; Found by misfold: miscompile in load-store-vectorizer, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [poison poison poison poison 00 00 00 00] at mem0+64
; At fault:  %1 = call <3 x float> @llvm.masked.load.v3f32.p0(ptr align 4 %a, <3 x i1> <i1 true, i1 false, i1 true>, <3 x float> poison) ; poison is born here: it reads shared memory before the acquire that the source waits for

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) #0 {
  %v0 = getelementptr i8, ptr %a, i64 8
  %v1 = load float, ptr %a, align 4
  %v2 = load atomic float, ptr %a seq_cst, align 4
  %v3 = load float, ptr %v0, align 4
  store float %v3, ptr %a, align 4
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v3" }
