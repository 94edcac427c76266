; RUN: opt < %s -passes=attributor-light -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: invalid-ir in attributor-light, with LLVM 19.1.7.
; Expected:  valid IR
; Actual:    Attribute writable and memory without argmem: write are incompatible!

define void @f(ptr writable %a) {
  %v0 = alloca i8, align 1
  store ptr %a, ptr %v0, align 8
  ret void
}
