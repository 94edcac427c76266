; RUN: opt < %s -passes=instcombine -S
; Fails on: 15 16 17 18

; Found by misfold: miscompile in instcombine, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = <i8 0, i8 1>
; Expected:  returns <i8 0, i8 0>
; Actual:    returns <i8 0, i8 1>

define <2 x i8> @f(<2 x i8> %a) {
  %v0 = call <2 x i8> @llvm.fshr.v2i8(<2 x i8> %a, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 0>)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.fshr.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
