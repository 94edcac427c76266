; RUN: opt < %s -passes=correlated-propagation -S
; Fails on: 15

; Found by misfold: miscompile in correlated-propagation, with LLVM 15.0.6.
; Function:  @f
; Input:     call 1 returns
; Expected:  makes call 1 as @h(i1 true)
; Actual:    makes call 1 as @h(i1 poison)
; At fault:  %v0 = mul nuw nsw i1 true, true ; poison is born here: it wraps as a signed number

define void @f() {
  %v0 = mul i1 true, true
  call void @h(i1 %v0)
  ret void
}

declare void @h(i1)
