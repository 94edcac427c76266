; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 21 22 23

; Found by misfold: miscompile in loop-vectorize, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 1; %b = i8 poison
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %min.iters.check, label %scalar.ph, label %vector.ph ; it branches on poison or undef

define void @f(i8 %a, i8 %b) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ %a, %b0 ], [ %v2, %b3 ]
  %v1 = icmp eq i8 %v0, 0
  br i1 %v1, label %b3, label %b2

b2:
  ret void

b3:
  %v2 = add i8 %v0, 1
  %v3 = icmp eq i8 %v2, %b
  br i1 %v3, label %b4, label %b1

b4:
  ret void
}
