; RUN: opt < %s -passes=newgvn -S
; Fails on: 23

; Found by misfold: miscompile in newgvn, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i16 -32768
; Expected:  returns i16 0
; Actual:    returns i16 -32768

define i16 @f(i16 %a) {
  %v0 = trunc nsw i16 %a to i8
  %v1 = add i8 %v0, 0
  %v2 = trunc i16 %a to i8
  %v3 = sext i8 %v2 to i16
  ret i16 %v3
}
