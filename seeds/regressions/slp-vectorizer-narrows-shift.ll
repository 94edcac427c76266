; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19 20

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i16 0; %b = ptr mem0+64
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 poison poison 00 00 00 00] at mem0+64
; At fault:  %5 = ashr <2 x i16> %3, <i16 0, i16 16> ; poison is born here: it shifts by the width or more

target triple = "x86_64-unknown-linux-gnu"

define void @f(i16 %a, ptr %b) #0 {
  %v0 = zext i16 0 to i32
  %v1 = zext i16 %a to i32
  %v2 = select i1 false, i32 %v0, i32 0
  %v3 = select i1 false, i32 %v1, i32 0
  %v4 = select i1 false, i32 %v2, i32 0
  %v5 = select i1 false, i32 %v3, i32 0
  %v6 = add i32 %v4, 0
  %v7 = ashr i32 %v5, 16
  %v8 = trunc i32 %v6 to i16
  %v9 = trunc i32 %v7 to i16
  %v10 = getelementptr i8, ptr %b, i64 2
  store i16 %v8, ptr %b, align 2
  store i16 %v9, ptr %v10, align 2
  ret void
}

attributes #0 = { "target-cpu"="x86-64-v4" }
