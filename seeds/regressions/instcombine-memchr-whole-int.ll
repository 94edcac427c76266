; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 17 18 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i32 -2147483648
; Expected:  returns i1 false
; Actual:    returns i1 true

@g = constant [3 x i8] [i8 0, i8 1, i8 0]

define i1 @f(i32 %a) {
  %v0 = call ptr @memchr(ptr @g, i32 %a, i64 3)
  %v1 = icmp eq ptr %v0, null
  ret i1 %v1
}

declare ptr @memchr(ptr, i32, i64)
