; RUN: opt < %s -passes=loop-unroll -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in loop-unroll, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = i8 0
; Expected:  returns i8 0
; Actual:    returns i8 poison
; At fault:  %v0 = load i8, ptr %a, align 1 ; poison is born here: the value is outside its range

define i8 @f(ptr %a, i8 %b) {
b0:
  br label %b1

b1:
  %v0 = load i8, ptr %a, align 1, !range !0
  %v1 = load i8, ptr %a, align 1
  %v2 = icmp eq i8 %b, 1
  br i1 %v2, label %b1, label %b2, !llvm.loop !1

b2:
  ret i8 %v1
}

!0 = !{i8 7, i8 9}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.count", i32 4}
