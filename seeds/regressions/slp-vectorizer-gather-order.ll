; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in slp-vectorizer, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; seed 57328
; Expected:  returns <i32 0, i32 0, i32 0, i32 1496611200>
; Actual:    returns <i32 0, i32 0, i32 0, i32 1496611206>

target triple = "x86_64-unknown-linux-gnu"

define <4 x i32> @f(ptr %a) #0 {
  %v0 = getelementptr i8, ptr %a, i64 4
  %v1 = getelementptr i8, ptr %a, i64 8
  %v2 = getelementptr i8, ptr %a, i64 12
  %v3 = load i32, ptr %a, align 4
  %v4 = load i32, ptr %v0, align 4
  %v5 = load i32, ptr %v1, align 4
  %v6 = load i32, ptr %v2, align 4
  %v7 = getelementptr i8, ptr %a, i64 4
  %v8 = getelementptr i8, ptr %a, i64 16
  %v9 = load i32, ptr %a, align 4
  %v10 = load i32, ptr %v2, align 4
  %v11 = load i32, ptr %v7, align 4
  %v12 = load i32, ptr %v8, align 4
  %v13 = call i32 @llvm.fshl.i32(i32 %v3, i32 %v12, i32 %v3)
  %v14 = call i32 @llvm.fshl.i32(i32 %v4, i32 %v11, i32 %v4)
  %v15 = call i32 @llvm.fshl.i32(i32 %v5, i32 %v10, i32 %v5)
  %v16 = call i32 @llvm.fshl.i32(i32 %v6, i32 %v9, i32 %v6)
  %v17 = select i1 true, i32 %v13, i32 0
  %v18 = select i1 false, i32 %v14, i32 0
  %v19 = select i1 false, i32 %v15, i32 0
  %v20 = select i1 false, i32 %v16, i32 0
  %v21 = insertelement <4 x i32> zeroinitializer, i32 %v20, i8 0
  %v22 = insertelement <4 x i32> %v21, i32 %v19, i8 1
  %v23 = insertelement <4 x i32> %v22, i32 %v18, i8 2
  %v24 = insertelement <4 x i32> %v23, i32 %v17, i8 3
  ret <4 x i32> %v24
}

declare i32 @llvm.fshl.i32(i32, i32, i32)

attributes #0 = { "target-cpu"="x86-64-v4" }
