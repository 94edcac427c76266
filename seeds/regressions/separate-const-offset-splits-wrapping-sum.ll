; RUN: opt < %s -passes=separate-const-offset-from-gep -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in separate-const-offset-from-gep, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns ptr mem0+56
; Actual:    returns ptr mem0+72

target triple = "i686-unknown-linux-gnu"

define ptr @f(ptr %a) {
  %v0 = add i4 1, 7
  %v1 = sext i4 %v0 to i8
  %v2 = getelementptr inbounds i8, ptr %a, i8 %v1
  ret ptr %v2
}
