; RUN: opt < %s -passes=tailcallelim -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: miscompile in tailcallelim, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 -1; %b = i8 -1
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v2 = mul nuw i8 %accumulator.tr, %a.tr ; poison is born here: it wraps as an unsigned number

define i8 @f(i8 %a, i8 %b) {
b0:
  %v0 = icmp eq i8 %a, 0
  br i1 %v0, label %b2, label %b1

b1:
  %v1 = call i8 @f(i8 %b, i8 0)
  %v2 = mul nuw i8 %v1, %a
  ret i8 %v2

b2:
  ret i8 0
}
