; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 16 17 18 19

; Found by misfold: miscompile in loop-vectorize, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; vscale 2
; Expected:  leaves the bytes [0f 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [07 00 00 00 00 00 00 00] at mem0+64

target triple = "aarch64-unknown-linux-gnu"

define ptr @f(ptr %a) #0 {
b0:
  br label %b1

b1:
  %v0 = phi i16 [ 0, %b0 ], [ %v3, %b1 ]
  %v1 = add i8 0, 0
  %v2 = getelementptr i8, ptr %a, i8 %v1
  store i16 %v0, ptr %v2, align 2
  %v3 = add i16 %v0, 1
  %v4 = icmp ugt i16 %v3, 15
  br i1 %v4, label %b2, label %b1

b2:
  ret ptr %v2
}

attributes #0 = { "target-cpu"="neoverse-v1" }
