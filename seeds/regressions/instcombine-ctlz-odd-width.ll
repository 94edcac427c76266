; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 16 17 18 19 20 21 22 23

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i3 2
; Expected:  returns i3 3
; Actual:    returns i3 1

define i3 @f(i3 %a) {
  %v0 = sub i3 0, %a
  %v1 = and i3 %v0, %a
  %v2 = call i3 @llvm.ctlz.i3(i3 %v1, i1 true)
  %v3 = xor i3 %v2, 2
  ret i3 %v3
}

declare i3 @llvm.ctlz.i3(i3, i1)
