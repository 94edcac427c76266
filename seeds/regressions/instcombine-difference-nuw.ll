; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i32 -1; %b = ptr mem0+64
; Expected:  returns i32 1
; Actual:    returns i32 poison
; At fault:  %v0 = mul nuw i32 %a, %a ; poison is born here: it wraps as an unsigned number

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

define i32 @f(i32 %a, ptr %b) {
  %v0 = mul i32 %a, %a
  %v1 = getelementptr inbounds i8, ptr %b, i32 %v0
  %v2 = ptrtoint ptr %v1 to i32
  %v3 = ptrtoint ptr %b to i32
  %v4 = sub nuw i32 %v2, %v3
  ret i32 %v4
}
