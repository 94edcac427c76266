; RUN: opt < %s -passes=loop-interchange -S
; Fails on: 16 17 18 19 20 21 22

; Found by misfold: miscompile in loop-interchange, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [01 01 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [01 00 00 00 00 01 00 00] at mem0+64

define void @f(ptr %a) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v9, %b3 ]
  %v1 = phi i8 [ 1, %b0 ], [ %v7, %b3 ]
  br label %b2

b2:
  %v2 = phi i8 [ 0, %b1 ], [ %v5, %b2 ]
  %v3 = phi i8 [ %v1, %b1 ], [ %v7, %b2 ]
  %v4 = getelementptr [5 x i8], ptr %a, i8 %v0, i8 %v2
  store i8 %v1, ptr %v4, align 1
  %v5 = add i8 %v2, 1
  %v6 = getelementptr [5 x i8], ptr %a, i8 %v0, i8 %v5
  store i8 0, ptr %v6, align 1
  %v7 = and i8 %v3, 0
  %v8 = icmp ne i8 %v5, 2
  br i1 %v8, label %b2, label %b3

b3:
  %v9 = add i8 %v0, 1
  %v10 = icmp ne i8 %v9, 2
  br i1 %v10, label %b1, label %b4

b4:
  ret void
}
