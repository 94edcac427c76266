; RUN: opt < %s -passes=loop-interchange -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in loop-interchange, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = ptr mem0+64
; Expected:  leaves the bytes [01 01 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 01 00 00 00 00 00 00] at mem0+64

define void @f(ptr %a, ptr %b) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v6, %b3 ]
  br label %b2

b2:
  %v1 = phi i8 [ 0, %b1 ], [ %v4, %b2 ]
  %v2 = getelementptr [6 x i8], ptr %a, i8 %v0
  store i8 0, ptr %v2, align 1
  %v3 = getelementptr i8, ptr %b, i8 %v1
  store i8 1, ptr %v3, align 1
  %v4 = add i8 %v1, 1
  %v5 = icmp ne i8 %v4, 2
  br i1 %v5, label %b2, label %b3

b3:
  %v6 = add i8 %v0, 1
  %v7 = icmp eq i8 %v6, 2
  br i1 %v7, label %b4, label %b1

b4:
  ret void
}
