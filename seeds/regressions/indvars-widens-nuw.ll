; RUN: opt < %s -passes=indvars -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i32 0
; Expected:  returns i32 poison
; Actual:    is undefined: it branches on poison or undef
; At fault:  %indvars.iv.next = add nuw nsw i32 %indvars.iv, 1 ; poison is born here: it wraps as an unsigned number

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"

define i32 @f(i32 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i1 [ false, %b0 ], [ true, %b1 ]
  %v1 = phi i1 [ true, %b0 ], [ %v3, %b1 ]
  %v2 = phi i32 [ %a, %b0 ], [ %v5, %b1 ]
  %v3 = add nuw i1 %v1, true
  %v4 = sext i1 %v3 to i32
  %v5 = mul i32 %v2, %v4
  br i1 %v0, label %b2, label %b1

b2:
  ret i32 %v5
}
