; RUN: opt < %s -passes=function-attrs -S
; Fails on: 18 19 20 21

; Found by misfold: miscompile in function-attrs, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns float poison
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v0 = phi ninf float [ 0x7FF0000000000000, %b0 ] ; poison is born here: it meets an infinity under ninf

define float @f() {
b0:
  br label %b1

b1:
  %v0 = phi ninf float [ 0x7FF0000000000000, %b0 ]
  ret float %v0
}
