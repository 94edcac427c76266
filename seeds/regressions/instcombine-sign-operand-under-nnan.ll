; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = i32 0
; Expected:  returns float -0.0
; Actual:    returns float poison
; At fault:  %v2 = call nnan float @llvm.copysign.f32(float 0.000000e+00, float %v1) ; poison is born here: it meets a NaN under nnan

define float @f(i32 %a) {
  %v0 = add i32 %a, -2147483648
  %v1 = bitcast i32 %v0 to float
  %v2 = call nnan float @llvm.copysign.f32(float 0.000000e+00, float %v1)
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
