; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = double -1.0472367333962346e57
; Expected:  returns float inf
; Actual:    returns float poison
; At fault:  %v3 = call ninf float @llvm.fabs.f32(float %2) ; poison is born here: it meets an infinity under ninf

define float @f(double %a) {
  %v0 = call double @llvm.fabs.f64(double %a)
  %v1 = call double @llvm.fabs.f64(double %a)
  %v2 = fmul ninf double %v0, %v1
  %v3 = fptrunc double %v2 to float
  ret float %v3
}

declare double @llvm.fabs.f64(double)
