; RUN: opt < %s -passes=instcombine -S
; Fails on: 15 16

; Found by misfold: miscompile in instcombine, with LLVM 16.0.6.
; Function:  @f
; Input:     %a = i8 0
; Expected:  returns <i8 0, i8 undef>
; Actual:    returns <i8 0, i8 poison>
; At fault:  %v1 = insertelement <2 x i8> poison, i8 %a, i64 0 ; poison is born here: it uses the constant poison

define <2 x i8> @f(i8 %a) {
  %v0 = insertelement <2 x i8> zeroinitializer, i8 %a, i8 0
  %v1 = shufflevector <2 x i8> %v0, <2 x i8> zeroinitializer, <2 x i32> <i32 0, i32 undef>
  ret <2 x i8> %v1
}
