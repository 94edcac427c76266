; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 21 22

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i32 1; %b = ptr mem0+64
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 poison poison poison poison] at mem0+64
; At fault:  %2 = add nuw <2 x i32> <i32 0, i32 -1>, %1 ; poison is born here: it wraps as an unsigned number

target triple = "aarch64-unknown-linux-gnu"

define void @f(i32 %a, ptr %b) {
  %v0 = add nuw i32 0, 0
  %v1 = sub nuw i32 %a, 1
  %v2 = trunc i32 %v0 to i8
  %v3 = trunc i32 %v1 to i8
  %v4 = zext i8 %v2 to i32
  %v5 = zext i8 %v3 to i32
  %v6 = getelementptr i8, ptr %b, i64 4
  store i32 %v4, ptr %b, align 4
  store i32 %v5, ptr %v6, align 4
  ret void
}
