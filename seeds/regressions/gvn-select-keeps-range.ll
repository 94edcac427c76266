; RUN: opt < %s -passes=gvn -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in gvn, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = ptr huge1+68; *huge1+68 = i8 1; call 1 returns
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v0 = load i8, ptr %a, align 1 ; poison is born here: the value is outside its range

define i8 @f(ptr %a, ptr %b) {
  %v0 = load i8, ptr %a, align 1, !range !0
  call void @h(i8 %v0)
  %v1 = load i8, ptr %b, align 1
  %v2 = icmp ugt i8 %v1, 0
  %v3 = select i1 %v2, ptr %a, ptr %b
  %v4 = load i8, ptr %v3, align 1
  ret i8 %v4
}

declare void @h(i8) #0

attributes #0 = { memory(inaccessiblemem: readwrite) }

!0 = !{i8 1, i8 0}
