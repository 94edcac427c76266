; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns <i8 0, i8 poison, i8 poison, i8 poison>
; Actual:    returns <i8 poison, i8 poison, i8 poison, i8 poison>
; At fault:  %v1 = insertelement <vscale x 4 x i8> zeroinitializer, i8 %a, i64 255 ; poison is born here: the index is past the vector's end

define <vscale x 4 x i8> @f(i8 %a) {
  %v0 = insertelement <vscale x 4 x i8> zeroinitializer, i8 %a, i8 -1
  %v1 = insertelement <vscale x 4 x i8> %v0, i8 0, i8 0
  ret <vscale x 4 x i8> %v1
}
