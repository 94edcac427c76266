; RUN: opt < %s -passes=scalarizer -S
; Fails on: 23

; Found by misfold: invalid-ir in scalarizer, with LLVM 23.1.3.
; Expected:  valid IR
; Actual:    LLVM cannot parse its own output

define void @f(i2 %a) {
  %v0 = extractelement <8 x i8> zeroinitializer, i2 %a
  ret void
}
