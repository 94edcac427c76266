; RUN: opt < %s -passes=vector-combine -S
; Fails on: 23

; Found by misfold: miscompile in vector-combine, with LLVM 23.1.3.
; Function:  @f
; Input:     seed 73305
; Expected:  returns <float 0.0, float 0.0>
; Actual:    returns <float -0.0, float -0.0>

target triple = "aarch64-unknown-linux-gnu"

define <2 x float> @f() {
  %v0 = call <2 x float> @llvm.ceil.v2f32(<2 x float> zeroinitializer)
  %v1 = call nsz <2 x float> @llvm.minnum.v2f32(<2 x float> splat (float +qnan), <2 x float> %v0)
  %v2 = shufflevector <2 x float> %v1, <2 x float> poison, <2 x i32> <i32 0, i32 1>
  ret <2 x float> %v2
}

declare <2 x float> @llvm.ceil.v2f32(<2 x float>)

declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
