; RUN: opt < %s -passes=separate-const-offset-from-gep -S
; Fails on: 23

; Found by misfold: miscompile in separate-const-offset-from-gep, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns ptr null+127
; Actual:    returns ptr null-129

target triple = "x86_64-unknown-linux-gnu"

define ptr @f() {
  %v0 = add i8 -1, -128
  %v1 = getelementptr i8, ptr null, i8 %v0
  ret ptr %v1
}
