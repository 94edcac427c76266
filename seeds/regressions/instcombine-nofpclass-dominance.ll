; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22

; Found by misfold: invalid-ir in instcombine, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    Instruction does not dominate all uses!

define nofpclass(norm) <2 x float> @f(float nofpclass(inf zero sub norm) %a) {
  %v0 = fmul float %a, 0.000000e+00
  %v1 = insertelement <2 x float> zeroinitializer, float %v0, i8 0
  ret <2 x float> %v1
}
