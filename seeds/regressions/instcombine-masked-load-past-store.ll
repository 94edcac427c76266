; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+64; %b = <i1 false, i1 true>; seed 39584
; Expected:  returns <i8 1, i8 -90>
; Actual:    returns <i8 1, i8 0>

define <2 x i8> @f(ptr %a, <2 x i1> %b) {
b0:
  %v0 = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %a, <2 x i1> %b, <2 x i8> zeroinitializer)
  %v1 = select <2 x i1> %b, <2 x i8> %v0, <2 x i8> splat (i8 1)
  store <2 x i8> zeroinitializer, ptr %a, align 2
  br label %b1

b1:
  ret <2 x i8> %v1
}

declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, <2 x i1>, <2 x i8>)
