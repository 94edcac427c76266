; RUN: opt < %s -passes=constraint-elimination -S
; Fails on: 20 21 22

; Found by misfold: miscompile in constraint-elimination, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr null
; Expected:  returns i1 false
; Actual:    returns i1 true

define i1 @f(ptr %a) {
  %v0 = getelementptr nuw i8, ptr %a, i64 -1
  %v1 = icmp ult ptr %v0, %a
  ret i1 %v1
}
