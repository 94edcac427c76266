; RUN: opt < %s -passes=slsr -S
; Fails on: 22 23

; Found by misfold: miscompile in slsr, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns ptr null
; Actual:    returns ptr poison
; At fault:  %v2 = getelementptr inbounds i8, ptr %v1, i64 -2 ; poison is born here: the pointer leaves its object

define ptr @f() {
  %v0 = add i64 0, 0
  %v1 = getelementptr i16, ptr null, i64 1
  %v2 = getelementptr inbounds i16, ptr null, i64 %v0
  ret ptr %v2
}
