; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 16 19

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = <float 0.0, float 0.0, float 0.0, float inf>; vscale 2
; Expected:  returns <float nan, float nan, float nan, float -0.0>
; Actual:    returns <float nan(0x7fc00000), float nan(0xffc00000), float nan(0x7fc00000), float poison>
; At fault:  %v1 = fdiv ninf <vscale x 2 x float> %1, %a ; poison is born here: it meets an infinity under ninf

define <vscale x 2 x float> @f(<vscale x 2 x float> %a) {
  %v0 = fdiv <vscale x 2 x float> zeroinitializer, %a
  %v1 = fsub ninf <vscale x 2 x float> shufflevector (<vscale x 2 x float> insertelement (<vscale x 2 x float> poison, float -0.000000e+00, i64 0), <vscale x 2 x float> poison, <vscale x 2 x i32> zeroinitializer), %v0
  ret <vscale x 2 x float> %v1
}
