; RUN: opt < %s -passes='loop-mssa(licm)' -S
; Fails on: 20 21 22

; Found by misfold: miscompile in licm, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  %v2 = icmp samesign eq i8 %v0, -128 ; poison is born here: the operands' signs differ

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 1, %b0 ], [ 0, %b1 ]
  %v1 = sub nuw i8 -128, %v0
  %v2 = icmp samesign eq i8 %v1, 0
  br i1 %v2, label %b1, label %b2

b2:
  ret void
}
