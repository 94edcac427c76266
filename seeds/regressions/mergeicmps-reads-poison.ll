; RUN: opt < %s -passes=mergeicmps -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in mergeicmps, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = ptr mem1+64; *mem1+65 = i8 1; *mem1+64 = i8 poison
; Expected:  returns i1 false
; Actual:    returns i1 poison

target triple = "x86_64-unknown-linux-gnu"

define i1 @f(ptr dereferenceable(3) %a, ptr dereferenceable(3) %b) {
b0:
  %v0 = getelementptr i8, ptr %a, i64 1
  %v1 = load i8, ptr %v0, align 1
  %v2 = getelementptr i8, ptr %b, i64 1
  %v3 = load i8, ptr %v2, align 1
  %v4 = icmp eq i8 %v1, %v3
  br i1 %v4, label %b1, label %b2

b1:
  %v5 = load i8, ptr %a, align 1
  %v6 = load i8, ptr %b, align 1
  %v7 = icmp eq i8 %v5, %v6
  br label %b2

b2:
  %v8 = phi i1 [ false, %b0 ], [ %v7, %b1 ]
  ret i1 %v8
}
