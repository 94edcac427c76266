; RUN: opt < %s -passes=lower-atomic -S
; Fails on: 15 16 17 18 19

; Found by misfold: miscompile in lower-atomic, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr huge0+65
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  %1 = load i16, ptr %a, align 2 ; the access is misaligned

define void @f(ptr %a) {
  %v0 = cmpxchg ptr %a, i16 0, i16 0 monotonic monotonic, align 1
  ret void
}
