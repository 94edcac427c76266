; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S | FileCheck %s

; FIXME: The checks below record a miscompile: new poison.
; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = float inf; %b = i1 false
; Expected:  returns float inf
; Actual:    returns float poison
; At fault:  %v1 = fadd ninf float %v0, %a ; poison is born here: it meets an infinity under ninf

define float @f(float %a, i1 %b) {
; CHECK-LABEL: define float @f(
; CHECK-SAME: float [[A:%.*]], i1 [[B:%.*]]) {
; CHECK-NEXT:    [[V0:%.*]] = select nnan i1 [[B]], float [[A]], float -0.000000e+00
; CHECK-NEXT:    [[V1:%.*]] = fadd ninf float [[V0]], [[A]]
; CHECK-NEXT:    ret float [[V1]]
;
  %v0 = fadd ninf float %a, %a
  %v1 = select nnan i1 %b, float %v0, float %a
  ret float %v1
}
