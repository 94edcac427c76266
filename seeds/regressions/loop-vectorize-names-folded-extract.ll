; RUN: opt < %s -passes=loop-vectorize -S
; Fails on: 23

; Found by misfold: crash in loop-vectorize, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    killed by SIGSEGV
; Frame:     llvm::Value::setNameImpl
; Frame:     llvm::Value::setName
; Frame:     llvm::VPInstruction::generate
; Frame:     llvm::VPInstruction::execute
; Frame:     llvm::VPBasicBlock::executeRecipes

define i1 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 1, %b0 ], [ %v3, %b1 ]
  %v1 = call { i8, i1 } @llvm.smul.with.overflow.i8(i8 0, i8 0)
  %v2 = extractvalue { i8, i1 } %v1, 1
  %v3 = add i8 %v0, 1
  %v4 = icmp eq i8 %v3, 0
  br i1 %v4, label %b2, label %b1, !llvm.loop !0

b2:
  ret i1 %v2
}

declare { i8, i1 } @llvm.smul.with.overflow.i8(i8, i8)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.predicate.enable", i1 true}
