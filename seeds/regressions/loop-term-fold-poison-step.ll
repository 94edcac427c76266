; RUN: opt < %s -passes=loop-term-fold -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in loop-term-fold, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %lsr_fold_term_cond.replaced_term_cond, label %b3, label %b1 ; it branches on poison or undef

define void @f(i8 range(i8 7, 8) %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v4, %b2 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v3, %b2 ]
  %v2 = icmp eq i8 %v1, 0
  br i1 %v2, label %b2, label %b2

b2:
  %v3 = add i8 %v1, %a
  %v4 = add i8 %v0, 0
  %v5 = icmp eq i8 %v4, 1
  br i1 %v5, label %b1, label %b3

b3:
  ret void
}
