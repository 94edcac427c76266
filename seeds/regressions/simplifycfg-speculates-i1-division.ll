; RUN: opt < %s -passes=simplifycfg -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in simplifycfg, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i1 false
; Expected:  returns i8 0
; Actual:    is undefined: division by zero
; At fault:  %v0 = srem i1 false, false ; division by zero

define i8 @f(i1 %a) {
b0:
  br i1 %a, label %b1, label %b2

b1:
  %v0 = srem i1 false, false
  br i1 %v0, label %b3, label %b2

b2:
  ret i8 0

b3:
  ret i8 1
}
