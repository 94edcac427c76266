; RUN: opt < %s -passes=newgvn -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: invalid-ir in newgvn, with LLVM 19.1.7.
; Expected:  valid IR
; Actual:    Instruction does not dominate all uses!

define i8 @f() personality ptr @h {
b0:
  %v0 = invoke i8 @h1() to label %b3 unwind label %b1

b1:
  %v1 = landingpad { ptr, i8 } cleanup
  br i1 true, label %b2, label %b3

b2:
  ret i8 0

b3:
  %v2 = phi i8 [ %v0, %b0 ], [ 0, %b1 ]
  ret i8 %v2
}

declare void @h()

declare i8 @h1()
