; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i8 0, i8 0>
; Expected:  returns <i8 0, i8 0>
; Actual:    returns <i8 0, i8 poison>
; At fault:  %v1 = call <2 x i8> @llvm.clmul.v2i8(<2 x i8> %a, <2 x i8> <i8 0, i8 poison>) ; poison is born here: it uses the constant poison

define <2 x i8> @f(<2 x i8> %a) {
  %v0 = icmp eq <2 x i8> %a, zeroinitializer
  %v1 = call <2 x i8> @llvm.clmul.v2i8(<2 x i8> %a, <2 x i8> <i8 0, i8 poison>)
  %v2 = select <2 x i1> %v0, <2 x i8> zeroinitializer, <2 x i8> %v1
  ret <2 x i8> %v2
}

declare <2 x i8> @llvm.clmul.v2i8(<2 x i8>, <2 x i8>)
