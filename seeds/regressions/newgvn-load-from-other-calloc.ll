; RUN: opt < %s -passes=newgvn -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in newgvn, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i1 true; %b = ptr mem0+64; seed 68990
; Expected:  returns i8 3
; Actual:    returns i8 0

define i8 @f(i1 %a, ptr %b) {
b0:
  %v0 = call ptr @calloc(i8 0, i8 0)
  br i1 %a, label %b2, label %b1

b1:
  store i8 0, ptr %b, align 1
  br label %b2

b2:
  %v1 = load i8, ptr %b, align 1
  ret i8 %v1
}

declare ptr @calloc(i8, i8) #0

attributes #0 = { allockind("alloc,zeroed") }
