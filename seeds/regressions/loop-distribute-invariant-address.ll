; RUN: opt < %s -passes=loop-distribute -S
; Fails on: 20 21 22 23

; Found by misfold: miscompile in loop-distribute, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = ptr mem1+64
; Expected:  leaves the bytes [01 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [02 00 00 00 00 00 00 00] at mem0+64

define void @f(ptr %a, ptr %b) {
b0:
  br label %b1

b1:
  %v0 = phi i1 [ false, %b0 ], [ true, %b1 ]
  store i8 0, ptr %a, align 1
  store i8 0, ptr %b, align 1
  %v1 = load i8, ptr %a, align 1
  %v2 = add i8 %v1, 1
  store i8 %v2, ptr %a, align 1
  store i8 0, ptr %b, align 1
  br i1 %v0, label %b2, label %b1, !llvm.loop !0

b2:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.distribute.enable", i1 true}
