; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: hang in instcombine, with LLVM 23.1.3.
; Expected:  the optimizer finishes
; Actual:    still running after 10 seconds

define float @f(float %a, i1 %b) {
b0:
  br label %b1

b1:
  %v0 = phi float [ 0.000000e+00, %b0 ], [ %v2, %b1 ]
  %v1 = fmul float %v0, 0.000000e+00
  %v2 = call float @llvm.copysign.f32(float %a, float 0.000000e+00)
  br i1 %b, label %b1, label %b2

b2:
  ret float %v1
}

declare float @llvm.copysign.f32(float, float)
