; RUN: opt < %s -passes=jump-threading -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in jump-threading, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i1 false; %b = i1 poison
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %b, label %b2, label %b2 ; it branches on poison or undef

define void @f(i1 %a, i1 %b) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  %v0 = select i1 %b, i8 1, i8 0
  br label %b2

b2:
  %v1 = phi i8 [ 0, %b0 ], [ %v0, %b1 ]
  %v2 = icmp eq i8 %v1, 0
  %v3 = select i1 %v2, i8 0, i8 0
  ret void
}
