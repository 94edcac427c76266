; RUN: opt < %s -passes=ipsccp -S
; Fails on: 21 22

; Found by misfold: miscompile in ipsccp, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  call void @f1(i8 %c, i8 %c, i8 %v2) ; poison is born here: the value is outside its range

define void @f() {
  call void @f1(i8 1, i8 0, i8 1)
  ret void
}

define internal void @f1(i8 %a, i8 noundef %b, i8 %c) {
b0:
  %v0 = icmp eq i8 %a, 0
  br i1 %v0, label %b4, label %b1

b1:
  %v1 = phi i1 [ true, %b0 ], [ false, %b3 ]
  %v2 = phi i8 [ 0, %b0 ], [ %v3, %b3 ]
  br i1 %v1, label %b3, label %b2

b2:
  call void @f1(i8 %c, i8 %c, i8 %v2)
  ret void

b3:
  %v3 = add i8 %a, 1
  br label %b1

b4:
  ret void
}
