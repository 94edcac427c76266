; RUN: opt < %s -passes=reg2mem -S
; Fails on: 22 23

; Found by misfold: invalid-ir in reg2mem, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    llvm.lifetime.start/end can only be used on alloca or poison

define void @f() {
b0:
  br label %b1

b1:
  %v0 = alloca i8, align 1
  call void @llvm.lifetime.start.p0(ptr %v0)
  br label %b2

b2:
  %v1 = phi ptr [ %v0, %b1 ]
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
