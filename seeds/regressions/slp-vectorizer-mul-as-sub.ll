; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i8 1
; Expected:  returns <i8 0, i8 0, i8 1, i8 0>
; Actual:    returns <i8 0, i8 0, i8 -1, i8 0>

define <4 x i8> @f(i8 %a) {
  %v0 = sub i8 0, 0
  %v1 = mul i8 1, %a
  %v2 = insertelement <4 x i8> zeroinitializer, i8 0, i8 0
  %v3 = insertelement <4 x i8> %v2, i8 0, i8 1
  %v4 = insertelement <4 x i8> %v3, i8 %v1, i8 2
  %v5 = insertelement <4 x i8> %v4, i8 %v0, i8 3
  ret <4 x i8> %v5
}
