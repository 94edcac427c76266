; RUN: opt < %s -passes=loop-unroll -S
; Fails on: 23

; Found by misfold: miscompile in loop-unroll, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = i1 false; *mem0+64 = float 1.0
; Expected:  leaves the bytes [00 00 80 3f 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [poison poison poison poison 00 00 00 00] at mem0+64
; At fault:  %v0 = load float, ptr %a, align 4 ; poison is born here: the value is of a class that nofpclass rules out

define void @f(ptr %a, i1 %b) {
b0:
  br label %b1

b1:
  %v0 = load float, ptr %a, align 4, !nofpclass !0
  %v1 = load float, ptr %a, align 4
  store float %v1, ptr %a, align 4
  br i1 %b, label %b1, label %b2, !llvm.loop !1

b2:
  ret void
}

!0 = !{i32 256}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.unroll.count", i32 2}
