; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 15 16

; Found by misfold: miscompile in loop-vectorize, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = ptr own0[8]; vscale 2
; Expected:  returns
; Actual:    is undefined: the pointer is poison or undef
; At fault:  %15 = getelementptr inbounds i8, ptr %14, i32 %13 ; poison is born here: the pointer leaves its object

target triple = "aarch64-unknown-linux-gnu"

define void @f(ptr %a) #0 {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 6, %b0 ], [ %v3, %b1 ]
  %v1 = getelementptr inbounds i8, ptr %a, i8 %v0
  %v2 = load i8, ptr %v1, align 1
  %v3 = add i8 %v0, -1
  %v4 = icmp ugt i8 %v3, 0
  br i1 %v4, label %b1, label %b2

b2:
  ret void
}

attributes #0 = { "target-cpu"="neoverse-v1" }
