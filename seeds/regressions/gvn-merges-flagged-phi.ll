; RUN: opt < %s -passes=gvn -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in gvn, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i1 true; seed 31130
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(i1 %a) {
b0:
  br i1 %a, label %b2, label %b1

b1:
  br label %b2

b2:
  %v0 = phi nsz float [ 0.000000e+00, %b0 ], [ 1.000000e+00, %b1 ]
  %v1 = phi float [ 0.000000e+00, %b0 ], [ 1.000000e+00, %b1 ]
  ret float %v1
}
