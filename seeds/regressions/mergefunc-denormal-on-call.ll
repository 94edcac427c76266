; RUN: opt < %s -passes=mergefunc -S
; Fails on: 23

; Found by misfold: invalid-ir in mergefunc, with LLVM 23.1.3.
; Expected:  valid IR
; Actual:    denormal_fpenv attribute may not apply to call sites

define void @f() #0 {
  call void @h()
  ret void
}

define void @f1() #0 {
  call void @h()
  ret void
}

declare void @h()

attributes #0 = { denormal_fpenv(positivezero) }
