; RUN: opt < %s -passes=irce -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in irce, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 poison
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %3, label %b1.preheader, label %main.pseudo.exit ; it branches on poison or undef

define void @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v2, %b3 ]
  br i1 true, label %b4, label %b2

b2:
  %v1 = icmp ult i8 %v0, %a
  br i1 %v1, label %b3, label %b4

b3:
  %v2 = add i8 %v0, 1
  %v3 = icmp ugt i8 %v2, 0
  br i1 %v3, label %b4, label %b1

b4:
  %v4 = phi i8 [ 0, %b1 ], [ 1, %b2 ], [ 0, %b3 ]
  ret void
}
