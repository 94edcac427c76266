; RUN: opt < %s -passes='loop(simple-loop-unswitch<nontrivial>)' -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in simple-loop-unswitch, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i32 0; %b = i32 0; %c = ptr mem0+72; %d = i8 0; %e = i1 true; *mem0+88 = i32 poison
; Expected:  loops for ever
; Actual:    is undefined: it branches on poison or undef
; At fault:  br i1 %v4, label %1, label %2 ; it branches on poison or undef

define void @f(i32 %a, i32 %b, ptr %c, i8 %d, i1 %e) {
b0:
  %v0 = getelementptr i32, ptr %c, i32 2
  %v1 = getelementptr i32, ptr %v0, i32 2
  br label %b1

b1:
  %v2 = load i32, ptr %v1, align 4
  %v3 = icmp eq i32 %v2, 0
  %v4 = select i1 %v3, i1 %e, i1 false
  %v5 = select i1 %v4, i32 0, i32 0
  br label %b1
}
