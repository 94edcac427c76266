; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 23

; Found by misfold: invalid-ir in loop-vectorize, with LLVM 23.1.3.
; Expected:  valid IR
; Actual:    Invalid ExtractValueInst operands!

define void @f(i8 %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v5, %b1 ]
  %v1 = call { i8, i1 } @llvm.ssub.with.overflow.i8(i8 1, i8 0)
  %v2 = extractvalue { i8, i1 } %v1, 1
  %v3 = extractvalue { i8, i1 } %v1, 0
  %v4 = getelementptr i8, ptr null, i8 %v0
  store i8 %v3, ptr %v4, align 1
  %v5 = add i8 %v0, 1
  %v6 = icmp eq i8 %v5, %a
  br i1 %v6, label %b2, label %b1, !llvm.loop !0

b2:
  ret void
}

declare { i8, i1 } @llvm.ssub.with.overflow.i8(i8, i8)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
