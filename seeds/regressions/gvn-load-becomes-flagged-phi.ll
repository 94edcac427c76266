; RUN: opt < %s -passes=gvn -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in gvn, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; *mem0+64 = float inf
; Expected:  returns float inf
; Actual:    returns float poison
; At fault:  %v2 = phi ninf float [ %v0, %b1 ], [ poison, %b2 ] ; poison is born here: it meets an infinity under ninf

define float @f(ptr %a) {
b0:
  br i1 false, label %b2, label %b1

b1:
  %v0 = load float, ptr %a, align 4
  br label %b3

b2:
  store float 0.000000e+00, ptr %a, align 4
  br label %b3

b3:
  %v1 = phi ninf float [ %v0, %b1 ], [ 0.000000e+00, %b2 ]
  %v2 = load float, ptr %a, align 4
  ret float %v2
}
