; RUN: opt < %s -passes=newgvn -S
; Fails on: 21 22 23

; Found by misfold: invalid-ir in newgvn, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    Wrong number of operands

define void @f() {
b0:
  %v0 = call i8 @llvm.smin.i8(i8 0, i8 0)
  %v1 = select i1 false, i8 0, i8 %v0, !prof !0
  br label %b1

b1:
  %v2 = phi i8 [ %v1, %b0 ]
  ret void
}

declare i8 @llvm.smin.i8(i8, i8)

!0 = !{!"branch_weights", i32 2, i32 1}
