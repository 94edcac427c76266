; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 23.1.3.
; Function:  @f
; Input:     %a = <i8 0, i8 0>
; Expected:  returns i8 poison
; Actual:    is undefined: the divisor is poison or undef
; At fault:  %v1 = udiv i8 %1, extractelement (<vscale x 2 x i8> splat (i8 9), i64 255) ; poison is born here: the index is past the vector's end

define i8 @f(<vscale x 2 x i8> %a) {
  %v0 = udiv <vscale x 2 x i8> %a, splat (i8 9)
  %v1 = extractelement <vscale x 2 x i8> %v0, i8 -1
  ret i8 %v1
}
