; RUN: opt < %s -passes=slp-vectorizer -S
; Fails on: 22

; Found by misfold: miscompile in slp-vectorizer, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+72; *mem0+76 = float inf
; Expected:  returns i1 false
; Actual:    returns i1 poison
; At fault:  %2 = fadd ninf <2 x float> %1, <float 0.000000e+00, float -0.000000e+00> ; poison is born here: it meets an infinity under ninf

define i1 @f(ptr %a) {
  %v0 = getelementptr i8, ptr %a, i64 4
  %v1 = load float, ptr %a, align 4
  %v2 = load float, ptr %v0, align 4
  %v3 = fadd ninf float %v1, 0.000000e+00
  %v4 = fcmp oeq float %v3, 0.000000e+00
  %v5 = fcmp oeq float %v2, 0.000000e+00
  ret i1 %v5
}
