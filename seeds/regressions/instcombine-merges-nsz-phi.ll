; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr own0[4224]+72; *own0[4224]+72 = float -0.0; call 1 returns
; Expected:  returns float -0.0
; Actual:    returns float 0.0

define float @f(ptr %a) {
b0:
  %v0 = load float, ptr %a, align 4
  br i1 true, label %b1, label %b2

b1:
  br label %b2

b2:
  %v1 = phi float [ 0.000000e+00, %b0 ], [ %v0, %b1 ]
  %v2 = phi nsz float [ 0.000000e+00, %b0 ], [ %v0, %b1 ]
  call void @h(float %v2)
  ret float %v1
}

declare void @h(float)
