; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr huge0+274877906945; %b = ptr huge0+274877906945
; Expected:  leaves the bytes [00 00 00 00 00 00 00 00] at huge0+274877906944
; Actual:    leaves the bytes [00 undef 00 00 00 00 00 00] at huge0+274877906944

define void @f(ptr initializes((0, 1)) %a, ptr %b) {
  store i8 poison, ptr %a, align 1
  store i8 0, ptr %b, align 1
  ret void
}
