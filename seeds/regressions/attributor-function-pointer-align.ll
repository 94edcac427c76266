; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem1+66
; Expected:  returns ptr mem1+66
; Actual:    returns ptr poison
; At fault:  ret ptr %a ; poison is born here: the pointer lacks its stated alignment

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"

define ptr @f(ptr %a) {
  ret ptr %a
}
