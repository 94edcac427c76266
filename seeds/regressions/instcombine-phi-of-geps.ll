; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 true; %b = ptr null
; Expected:  returns ptr null
; Actual:    returns ptr poison
; At fault:  %1 = getelementptr nusw i8, ptr %b, i64 %0 ; poison is born here: it wraps as a signed number

define ptr @f(i1 %a, ptr %b) {
b0:
  %v0 = getelementptr nusw i8, ptr %b, i32 1
  %v1 = getelementptr i8, ptr %b, i32 -1
  br i1 %a, label %b1, label %b2

b1:
  br label %b2

b2:
  %v2 = phi ptr [ %v0, %b0 ], [ %v1, %b1 ]
  %v3 = getelementptr i8, ptr %v2, i8 1
  ret ptr %v3
}
