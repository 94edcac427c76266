; RUN: opt < %s -passes='loop-mssa(licm)' -S
; Fails on: 23

; Found by misfold: miscompile in licm, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: it writes shared memory before the acquire that the source waits for
; At fault:  call void @llvm.memset.p0.i8(ptr %v0, i8 0, i8 1, i1 false) ; it writes shared memory before the acquire that the source waits for

define void @f(ptr %a) {
b0:
  %v0 = getelementptr i8, ptr %a, i64 -1
  br label %b1

b1:
  %v1 = load atomic float, ptr %a acquire, align 4
  call void @llvm.memset.p0.i8(ptr %v0, i8 0, i8 1, i1 false)
  br i1 true, label %b2, label %b1

b2:
  ret void
}

declare void @llvm.memset.p0.i8(ptr, i8, i8, i1)
