; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22 23

; Found by misfold: miscompile in slp-vectorizer, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i1 false
; Expected:  returns
; Actual:    is undefined: signed division overflows
; At fault:  %2 = sdiv <2 x i1> %1, splat (i1 true) ; signed division overflows

define void @f(i1 %a) {
  %v0 = sdiv i1 %a, true
  %v1 = select i1 %v0, i8 0, i8 0
  %v2 = select i1 true, i8 0, i8 0
  %v3 = insertelement <2 x i8> zeroinitializer, i8 %v1, i8 0
  %v4 = insertelement <2 x i8> %v3, i8 %v2, i8 1
  ret void
}
