; RUN: opt < %s -passes=expand-reductions -S
; Fails on: 23

; Found by misfold: miscompile in expand-reductions, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <float 0.0, float 0.0>; seed 36315
; Expected:  returns float 0.0
; Actual:    returns float -0.0

define float @f(<2 x float> %a) {
  %v0 = call nnan nsz float @llvm.vector.reduce.fmin.v2f32(<2 x float> %a)
  ret float %v0
}

declare float @llvm.vector.reduce.fmin.v2f32(<2 x float>)
