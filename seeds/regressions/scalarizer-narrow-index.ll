; RUN: opt < %s -passes=scalarizer -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in scalarizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i2 -2
; Expected:  returns i1 true
; Actual:    returns i1 false

define i1 @f(i2 %a) {
  %v0 = extractelement <8 x i1> <i1 false, i1 false, i1 true, i1 false, i1 false, i1 false, i1 false, i1 false>, i2 %a
  ret i1 %v0
}
