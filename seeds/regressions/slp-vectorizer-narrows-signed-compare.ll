; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22 23

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns i128 0
; Actual:    returns i128 4294967295

target triple = "x86_64-unknown-linux-gnu"

define i128 @f() {
  %v0 = zext i32 0 to i64
  %v1 = zext i32 -1 to i64
  %v2 = zext i32 0 to i64
  %v3 = sext i32 0 to i64
  %v4 = zext i32 0 to i64
  %v5 = icmp sle i64 %v0, %v2
  %v6 = icmp sle i64 %v1, %v3
  %v7 = icmp sle i64 %v1, %v4
  %v8 = select i1 %v5, i64 %v0, i64 0
  %v9 = select i1 %v5, i64 %v0, i64 0
  %v10 = select i1 %v6, i64 %v1, i64 0
  %v11 = select i1 %v7, i64 %v1, i64 0
  %v12 = call i64 @llvm.umax.i64(i64 %v8, i64 0)
  %v13 = call i64 @llvm.umax.i64(i64 %v9, i64 0)
  %v14 = call i64 @llvm.umax.i64(i64 %v10, i64 0)
  %v15 = call i64 @llvm.umax.i64(i64 0, i64 %v11)
  %v16 = trunc i64 %v12 to i32
  %v17 = trunc i64 %v13 to i32
  %v18 = trunc i64 %v14 to i32
  %v19 = trunc i64 %v15 to i32
  %v20 = zext i32 %v16 to i128
  %v21 = zext i32 %v17 to i128
  %v22 = add i128 %v21, 0
  %v23 = or i128 %v20, %v22
  %v24 = zext i32 %v18 to i128
  %v25 = shl i128 %v24, 0
  %v26 = or i128 %v23, %v25
  %v27 = zext i32 %v19 to i128
  %v28 = shl i128 %v27, 0
  %v29 = or i128 %v26, %v28
  ret i128 %v29
}

declare i64 @llvm.umax.i64(i64, i64)
