; RUN: opt < %s -passes=separate-const-offset-from-gep -S
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in separate-const-offset-from-gep, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr own0[16]; %b = i8 -1
; Expected:  returns ptr own0[16]+2
; Actual:    returns ptr poison
; At fault:  %v02 = getelementptr inbounds i8, ptr %1, i64 3 ; poison is born here: the pointer leaves its object

target triple = "powerpc64-unknown-linux-gnu"

define ptr @f(ptr %a, i8 %b) {
  %v0 = getelementptr inbounds [3 x i8], ptr %a, i2 1, i8 %b
  ret ptr %v0
}
