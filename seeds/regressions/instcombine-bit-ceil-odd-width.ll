; RUN: opt < %s -passes='instcombine<no-verify-fixpoint>' -S
; Fails on: 17 18 19 20 21

; Found by misfold: miscompile in instcombine, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i33 2
; Expected:  returns i33 2
; Actual:    returns i33 -4294967296

define i33 @f(i33 %a) {
  %v0 = icmp eq i33 %a, 0
  %v1 = add i33 %a, -1
  %v2 = call i33 @llvm.ctlz.i33(i33 %v1, i1 false)
  %v3 = sub i33 33, %v2
  %v4 = shl i33 1, %v3
  %v5 = select i1 %v0, i33 1, i33 %v4
  ret i33 %v5
}

declare i33 @llvm.ctlz.i33(i33, i1)
