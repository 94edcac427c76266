; RUN: opt < %s -passes=vector-combine -S
; Fails on: 22 23

; Found by misfold: miscompile in vector-combine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = <i64 0, i64 1>
; Expected:  returns <i16 1, i16 1, i16 1, i16 1, i16 poison, i16 1, i16 1, i16 1>
; Actual:    returns <i16 1, i16 1, i16 1, i16 1, i16 poison, i16 poison, i16 poison, i16 poison>
; At fault:  %v1.inner = or disjoint <2 x i64> %a, splat (i64 281479271743489) ; poison is born here: the operands are not disjoint

define <8 x i16> @f(<2 x i64> %a) {
  %v0 = bitcast <2 x i64> %a to <8 x i16>
  %v1 = or disjoint <8 x i16> %v0, splat (i16 1)
  ret <8 x i16> %v1
}
