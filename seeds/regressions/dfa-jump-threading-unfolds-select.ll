; RUN: opt < %s -passes=dfa-jump-threading -S
; Fails on: 15 16 17 18

; Found by misfold: miscompile in dfa-jump-threading, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = i1 poison
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %a, label %b1, label %si.unfold.false ; it branches on poison or undef

define void @f(i1 %a) {
b0:
  %v0 = select i1 %a, i8 0, i8 0
  br label %b1

b1:
  %v1 = phi i8 [ %v0, %b0 ]
  br i1 false, label %b3, label %b2

b2:
  ret void

b3:
  switch i8 %v1, label %b4 [
  ]

b4:
  ret void
}
