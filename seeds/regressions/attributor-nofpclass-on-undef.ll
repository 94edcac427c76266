; RUN: opt < %s -passes=attributor -S
; Fails on: 22 23

; Found by misfold: miscompile in attributor, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns float undef
; Actual:    returns float poison
; At fault:  ret float undef ; poison is born here: the value is of a class that nofpclass rules out

define float @f() {
  %v0 = alloca i32, align 4
  %v1 = load float, ptr %v0, align 4
  ret float %v1
}
