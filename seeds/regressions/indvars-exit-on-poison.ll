; RUN: opt < %s -passes=indvars -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in indvars, with LLVM 19.1.7.
; Function:  @f
; Input:     call 1 returns; call 2 returns
; Expected:  returns
; Actual:    is undefined: it branches on poison or undef
; At fault:  %v2 = add nuw nsw i32 %v1, 1 ; poison is born here: it wraps as an unsigned number

target datalayout = "E-m:e-Fi64-i64:64-n32:64-S128-v256:256:256-v512:512:512"

define void @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ 1, %b1 ]
  %v1 = phi i32 [ -1, %b0 ], [ %v2, %b1 ]
  call void @h()
  %v2 = add nuw i32 %v1, 1
  %v3 = add i8 %v0, -1
  %v4 = icmp ugt i8 %v3, 0
  br i1 %v4, label %b1, label %b2

b2:
  ret void
}

declare void @h()
