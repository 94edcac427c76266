; RUN: opt < %s -passes=separate-const-offset-from-gep -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in separate-const-offset-from-gep, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i1 true
; Expected:  returns ptr null
; Actual:    returns ptr null-2

target triple = "aarch64-unknown-linux-gnu"

define ptr @f(i1 %a) {
  %v0 = sub nsw i1 %a, true
  %v1 = getelementptr i8, ptr null, i1 %v0
  ret ptr %v1
}
