; RUN: opt < %s -passes=newgvn -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in newgvn, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = ptr mem0+64; %c = i1 false; call 1 returns; call 2 returns
; Expected:  makes call 2 as @h(i8 0)
; Actual:    makes call 2 as @h(i8 poison)
; At fault:  %v0 = load i8, ptr %a, align 1 ; poison is born here: the value is outside its range

define i8 @f(ptr %a, ptr %b, i1 %c) {
b0:
  %v0 = load i8, ptr %a, align 1, !range !0
  %v1 = load i8, ptr %b, align 1
  br i1 %c, label %b1, label %b2

b1:
  br label %b2

b2:
  %v2 = phi ptr [ %a, %b0 ], [ %b, %b1 ]
  %v3 = load i8, ptr %v2, align 1
  call void @h(i8 %v1)
  call void @h(i8 %v3)
  ret i8 %v0
}

declare void @h(i8)

!0 = !{i8 1, i8 7}
