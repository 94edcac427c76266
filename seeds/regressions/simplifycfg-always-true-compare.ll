; RUN: opt < %s -passes=simplifycfg -S
; Fails on: 15 16 17 18 19 20 21

; Found by misfold: miscompile in simplifycfg, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i1 false
; Actual:    returns i1 true

define i1 @f() {
b0:
  %v0 = icmp sge i2 0, -2
  %v1 = icmp eq i2 0, 1
  %v2 = or i1 %v1, %v0
  br i1 %v2, label %b2, label %b1

b1:
  ret i1 true

b2:
  ret i1 false
}
