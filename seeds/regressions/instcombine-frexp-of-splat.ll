; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22

; Found by misfold: invalid-ir in instcombine, with LLVM 22.1.8.
; Expected:  valid IR
; Actual:    Intrinsic has incorrect return type!

define { <2 x float>, <2 x i8> } @f(<2 x float> %a) {
  %v0 = shufflevector <2 x float> %a, <2 x float> zeroinitializer, <2 x i32> zeroinitializer
  %v1 = call { <2 x float>, <2 x i8> } @llvm.frexp.v2f32.v2i8(<2 x float> %v0)
  ret { <2 x float>, <2 x i8> } %v1
}

declare { <2 x float>, <2 x i8> } @llvm.frexp.v2f32.v2i8(<2 x float>)
