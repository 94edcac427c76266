; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i1 false, i1 false>
; Expected:  returns <i8 0, i8 0>
; Actual:    is undefined: a noundef value is poison or undef
; At fault:  %v0 = call noundef <2 x i8> @llvm.masked.load.v2i8.p0(ptr null, <2 x i1> %a, <2 x i8> <i8 0, i8 poison>) ; poison is born here: it uses the constant poison

define <2 x i8> @f(<2 x i1> %a) {
  %v0 = call noundef <2 x i8> @llvm.masked.load.v2i8.p0(ptr null, <2 x i1> %a, <2 x i8> zeroinitializer)
  %v1 = shufflevector <2 x i8> %v0, <2 x i8> zeroinitializer, <2 x i32> zeroinitializer
  ret <2 x i8> %v1
}

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)
