; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr huge0+262160; *huge0+262160 = i16 poison
; Expected:  leaves the bytes [undef poison 00 00 00 00 00 00] at huge0+262160
; Actual:    leaves the bytes [poison poison 00 00 00 00 00 00] at huge0+262160

define void @f(ptr %a) {
  %v0 = alloca i8, align 1
  %v1 = load i8, ptr %v0, align 1
  store i8 %v1, ptr %a, align 1
  ret void
}
