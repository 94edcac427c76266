; RUN: opt < %s -passes=slsr -S
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in slsr, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns ptr null+2
; Actual:    returns ptr poison
; At fault:  %v0 = getelementptr inbounds { i8, i8 }, ptr null, i8 1 ; poison is born here: the pointer leaves its object

define ptr @f() {
  %v0 = getelementptr inbounds { i8, i8 }, ptr null, i8 1
  %v1 = getelementptr { i8, i8 }, ptr null, i8 1
  ret ptr %v1
}
