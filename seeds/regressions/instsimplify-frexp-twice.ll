; RUN: opt < %s -passes=instsimplify -S
; Fails on: 17 18 19 20

; Found by misfold: miscompile in instsimplify, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float 1.0
; Expected:  returns <float 0.5, i8 0>
; Actual:    returns <float 0.5, i8 1>

define { float, i8 } @f(float %a) {
  %v0 = call { float, i8 } @llvm.frexp.f32.i8(float %a)
  %v1 = extractvalue { float, i8 } %v0, 0
  %v2 = call { float, i8 } @llvm.frexp.f32.i8(float %v1)
  ret { float, i8 } %v2
}

declare { float, i8 } @llvm.frexp.f32.i8(float)
