; RUN: opt < %s -passes=newgvn -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in newgvn, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  leaves the bytes [01 00 00 00 00 00 00 00] at mem0+64
; Actual:    leaves the bytes [00 00 00 00 00 00 00 00] at mem0+64

define float @f(ptr %a) {
  %v0 = call ninf float @llvm.fma.f32(float 1.000000e+00, float 0x7FF0000000000000, float 0.000000e+00)
  %v1 = call float @llvm.fma.f32(float 1.000000e+00, float 0x7FF0000000000000, float 0.000000e+00)
  %v2 = fcmp oeq float %v1, 0x7FF0000000000000
  store i1 %v2, ptr %a, align 1
  ret float %v0
}

declare float @llvm.fma.f32(float, float, float)
