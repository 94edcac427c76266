; RUN: opt < %s -passes=attributor -S
; Fails on: 17 18 19 20 21

; Found by misfold: miscompile in attributor, with LLVM 19.1.7.
; Function:  @f
; Input:     none
; Expected:  returns i8 1
; Actual:    returns i8 0

@g = constant [4 x i8] [i8 0, i8 0, i8 0, i8 1]

define i8 @f() {
  %v0 = select i1 false, ptr @g, ptr getelementptr (i8, ptr @g, i64 3)
  %v1 = load i8, ptr %v0, align 1
  ret i8 %v1
}
