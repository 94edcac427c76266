; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 17 18 19 20 21 22 23

; Found by misfold: miscompile in slp-vectorizer, with LLVM 23.1.3.
; Function:  @f
; Input:     none
; Expected:  returns <float 0.0, float 0.0>
; Actual:    returns <float nan(0x7fc00000), float 0.0>

define <2 x float> @f() {
  %v0 = extractelement <2 x float> zeroinitializer, i8 0
  %v1 = extractelement <2 x float> <float poison, float 0.000000e+00>, i8 1
  %v2 = fadd float %v0, 0.000000e+00
  %v3 = fadd float %v1, 0.000000e+00
  %v4 = fadd float %v2, 0.000000e+00
  %v5 = fadd float %v3, 0.000000e+00
  %v6 = insertelement <2 x float> zeroinitializer, float %v5, i8 0
  %v7 = insertelement <2 x float> %v6, float %v4, i8 1
  ret <2 x float> %v7
}
