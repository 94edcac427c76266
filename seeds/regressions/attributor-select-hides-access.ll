; RUN: opt < %s -passes=attributor-light -S
; Fails on: 18 19 20 21 22 23

; Found by misfold: miscompile in attributor-light, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = ptr mem0+64
; Expected:  returns
; Actual:    is undefined: it writes where an attribute says that it does not
; At fault:  store i8 0, ptr %v0, align 1 ; it writes where an attribute says that it does not

define void @f(ptr %a) {
  %v0 = select i1 true, ptr %a, ptr null
  store i8 0, ptr %v0, align 1
  ret void
}
