; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float -1.0
; Expected:  returns i1 true
; Actual:    is undefined: an assumption is false
; At fault:  call void @llvm.assume(i1 %v1) ; an assumption is false

define i1 @f(float %a) {
  %v0 = call float @llvm.copysign.f32(float %a, float 0.000000e+00)
  %v1 = fcmp ogt float %v0, 0.000000e+00
  call void @llvm.assume(i1 %v1)
  ret i1 %v1
}

declare float @llvm.copysign.f32(float, float)

declare void @llvm.assume(i1)
