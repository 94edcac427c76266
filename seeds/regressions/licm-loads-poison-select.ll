; RUN: opt < %s -passes='loop-mssa(licm)' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in licm, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 poison; %b = ptr mem0+64
; Expected:  returns i8 0
; Actual:    is undefined: the pointer is poison or undef
; At fault:  %v1 = load i8, ptr %v0, align 1 ; the pointer is poison or undef

@g = external global i8

define i8 @f(i1 %a, ptr dereferenceable(8) %b) {
b0:
  br label %b1

b1:
  br i1 false, label %b3, label %b2

b2:
  ret i8 0

b3:
  %v0 = select i1 %a, ptr @g, ptr %b
  %v1 = load i8, ptr %v0, align 1
  br label %b4

b4:
  %v2 = phi i8 [ %v1, %b3 ]
  br i1 false, label %b1, label %b5

b5:
  ret i8 %v2
}
