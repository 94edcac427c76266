; RUN: opt < %s -passes=lower-atomic -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in lower-atomic, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = ptr mem0+65
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  %1 = load i16, ptr %a, align 2 ; the access is misaligned

define void @f(ptr %a) {
  %v0 = atomicrmw umax ptr %a, i16 0 acq_rel, align 1
  ret void
}
