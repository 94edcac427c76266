; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i8 0, i8 0, i8 0, i8 -1>
; Expected:  returns <double 0.0, double 0.0, double 0.0, double 0.5>
; Actual:    returns <double 0.0, double 0.0, double 0.0, double 5.78960446186581e76>

define <4 x double> @f(<4 x i8> %a) {
  %v0 = call <4 x double> @llvm.ldexp.v4f64.v4i8(<4 x double> <double poison, double 0.000000e+00, double 0.000000e+00, double 1.000000e+00>, <4 x i8> %a)
  %v1 = icmp eq <4 x i8> %a, <i8 -1, i8 -1, i8 -1, i8 -1>
  %v2 = select <4 x i1> %v1, <4 x double> %v0, <4 x double> zeroinitializer
  ret <4 x double> %v2
}

declare <4 x double> @llvm.ldexp.v4f64.v4i8(<4 x double>, <4 x i8>)
