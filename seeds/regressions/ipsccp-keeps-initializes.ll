; RUN: opt < %s -passes=ipsccp -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in ipsccp, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  leaves the bytes [00 00 00 00 00 undef undef undef] at @g+8
; Actual:    leaves the bytes [00 00 00 00 undef undef undef undef] at @g+8

@g = external global [16 x i8]

define void @f() {
  call void @f1(ptr @g)
  ret void
}

define internal void @f1(ptr initializes((12, 16)) %a) {
  %v0 = getelementptr i8, ptr %a, i64 12
  store i8 0, ptr %v0, align 1
  ret void
}
