; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 poison 00 00 00 00] at mem0+64
; At fault:  store <4 x i8> <i8 0, i8 0, i8 0, i8 poison>, ptr %a, align 1 ; poison is born here: it uses the constant poison

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) {
  %v0 = zext i8 0 to i16
  %v1 = sext i8 0 to i16
  %v2 = add i16 %v1, 0
  %v3 = add i16 %v0, 0
  %v4 = add i16 %v1, 0
  %v5 = trunc i16 %v4 to i8
  %v6 = trunc i16 %v2 to i8
  %v7 = trunc i16 %v3 to i8
  %v8 = getelementptr i8, ptr %a, i64 1
  %v9 = getelementptr i8, ptr %a, i64 2
  %v10 = getelementptr i8, ptr %a, i64 3
  store i8 %v5, ptr %a, align 1
  store i8 %v5, ptr %v8, align 1
  store i8 %v6, ptr %v9, align 1
  store i8 %v7, ptr %v10, align 1
  ret void
}
