; RUN: opt < %s -passes=instcombine -S
; Fails on: 15 16 17 18

; Found by misfold: miscompile in instcombine, with LLVM 15.0.6.
; Function:  @f
; Input:     %a = i8 -128; %b = i1 true
; Expected:  returns i8 -128
; Actual:    returns i8 poison
; At fault:  %v0 = sub nsw i8 0, %a ; poison is born here: it wraps as a signed number

define i8 @f(i8 %a, i1 %b) {
  %v0 = sub nsw i8 0, %a
  %v1 = select i1 %b, i8 %a, i8 %v0
  %v2 = sub i8 0, %v1
  ret i8 %v2
}
