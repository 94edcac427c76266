; RUN: opt < %s -passes='loop-reduce,simple-loop-unswitch<nontrivial>' -S
; Fails on: 15 16 17 18 19 20 21 22

; Found by misfold: invalid-ir in simple-loop-unswitch, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    Instruction does not dominate all uses!

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @f(i1 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v1, %b4 ]
  %v1 = add i8 %v0, 1
  br i1 %a, label %b3, label %b2

b2:
  br label %b3

b3:
  br i1 false, label %b5, label %b4

b4:
  %v2 = add i8 0, 0
  br i1 false, label %b5, label %b1

b5:
  %v3 = phi i8 [ 0, %b3 ], [ %v2, %b4 ]
  store i8 %v0, ptr null, align 1
  ret void
}
