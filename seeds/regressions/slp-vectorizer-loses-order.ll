; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 19

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr huge0+274877906952; *huge0+274877906964 = i32 poison
; Expected:  leaves the bytes [ff ff ff ff 00 00 00 00] at huge0+274877906968
; Actual:    leaves the bytes [poison poison poison poison 00 00 00 00] at huge0+274877906968

target triple = "x86_64-unknown-linux-gnu"

define void @f(ptr %a) {
  %v0 = getelementptr i8, ptr %a, i64 8
  %v1 = getelementptr i8, ptr %a, i64 12
  %v2 = load i32, ptr %v0, align 4
  %v3 = load i32, ptr %v1, align 4
  %v4 = icmp uge i32 %v3, 0
  %v5 = icmp uge i32 %v2, 0
  %v6 = zext nneg i1 %v4 to i32
  %v7 = sext i1 %v5 to i32
  %v8 = getelementptr i8, ptr %v1, i64 4
  store i32 %v6, ptr %v1, align 4
  store i32 %v7, ptr %v8, align 4
  ret void
}
