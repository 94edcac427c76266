; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i32 -1; seed 17348
; Expected:  returns i16 -32768, or another choice of the bits 0xffff
; Actual:    returns i16 poison
; At fault:  %v4 = add nuw i16 %v3, 512 ; poison is born here: it wraps as an unsigned number

define i16 @f(i32 %a) {
  %v0 = and i32 %a, 65520
  %v1 = sitofp i32 %v0 to half
  %v2 = fmul half %v1, 0xH0000
  %v3 = bitcast half %v2 to i16
  %v4 = add i16 %v3, 512
  ret i16 %v4
}
