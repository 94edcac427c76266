; RUN: opt < %s -passes=unify-loop-exits -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: invalid-ir in unify-loop-exits, with LLVM 19.1.7.
; Expected:  valid IR
; Actual:    The unwind destination does not have an exception handling instruction!

define void @f() personality ptr @h {
b0:
  br label %b1

b1:
  invoke void @h1() to label %b3 unwind label %b2

b2:
  %v0 = landingpad { ptr, i8 } cleanup
  ret void

b3:
  br i1 false, label %b1, label %b4

b4:
  ret void
}

declare void @h()

declare void @h1()
