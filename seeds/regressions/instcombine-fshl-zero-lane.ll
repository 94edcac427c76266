; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = <i8 0, i8 0>
; Expected:  returns <i8 0, i8 0>
; Actual:    returns <i8 0, i8 poison>
; At fault:  %v0 = lshr <2 x i8> %a, <i8 7, i8 8> ; poison is born here: it shifts by the width or more

define <2 x i8> @f(<2 x i8> %a) {
  %v0 = call <2 x i8> @llvm.fshl.v2i8(<2 x i8> zeroinitializer, <2 x i8> %a, <2 x i8> <i8 1, i8 0>)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.fshl.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
