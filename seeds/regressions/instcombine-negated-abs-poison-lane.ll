; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i8 0, i8 0>
; Expected:  returns <i8 0, i8 0>
; Actual:    returns <i8 poison, i8 0>
; At fault:  %v2 = sub <2 x i8> <i8 poison, i8 0>, %v0 ; poison is born here: it uses the constant poison

define <2 x i8> @f(<2 x i8> %a) {
  %v0 = call <2 x i8> @llvm.abs.v2i8(<2 x i8> %a, i1 false)
  %v1 = icmp eq <2 x i8> %a, zeroinitializer
  %v2 = sub <2 x i8> <i8 poison, i8 0>, %v0
  %v3 = select <2 x i1> %v1, <2 x i8> %v0, <2 x i8> %v2
  ret <2 x i8> %v3
}

declare <2 x i8> @llvm.abs.v2i8(<2 x i8>, i1)
