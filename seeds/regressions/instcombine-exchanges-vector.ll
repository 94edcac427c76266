; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 23

; Found by misfold: invalid-ir in instcombine, with LLVM 23.1.3.
; Expected:  valid IR
; Actual:    atomicrmw xchg operand must have integer or floating point type!

define void @f() {
  %v0 = atomicrmw fsub ptr null, <2 x float> splat (float +qnan) seq_cst, align 4
  ret void
}
