; RUN: opt < %s -passes=attributor-cgscc -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: invalid-ir in attributor-cgscc, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    Instruction does not dominate all uses!

define i8 @f(i1 %a, ptr %b) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  %v0 = select i1 %a, ptr @h, ptr @h1
  %v1 = call i8 %v0(ptr null, i8 0, i8 0)
  %v2 = call i8 @f(i1 false, ptr null)
  ret i8 %v2

b2:
  %v3 = load i8, ptr %b, align 1
  ret i8 %v3
}

declare void @h()

declare void @h1()
