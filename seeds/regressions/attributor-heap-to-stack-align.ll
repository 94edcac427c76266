; RUN: opt < %s -passes=attributor -S
; Fails on: 15 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in attributor, with LLVM 22.1.8.
; Function:  @f
; Input:     none
; Expected:  returns
; Actual:    is undefined: the access is misaligned
; At fault:  store i16 0, ptr %v0.h2s, align 2 ; the access is misaligned

define void @f() {
  %v0 = call ptr @malloc(i64 2)
  store i16 0, ptr %v0, align 2
  ret void
}

declare ptr @malloc(i64) #0

attributes #0 = { allockind("alloc,uninitialized") allocsize(0) }
