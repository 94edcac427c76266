; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: a pointer is not as dereferenceable as stated
; At fault:  %v0 = call i32 @strncmp(ptr dereferenceable(3) nonnull noundef @g, ptr dereferenceable(1) nonnull noundef %a, i32 2) ; a pointer is not as dereferenceable as stated

target datalayout = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"

@g = constant i16 -1

define void @f(ptr %a) {
  %v0 = call i32 @strncmp(ptr @g, ptr %a, i32 2)
  ret void
}

declare i32 @strncmp(ptr, ptr, i32)
