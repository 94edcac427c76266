; RUN: opt < %s -passes='simplifycfg<bonus-inst-threshold=1;forward-switch-cond;switch-range-to-icmp;switch-to-arithmetic;switch-to-lookup;no-keep-loops;hoist-common-insts;no-hoist-loads-stores-with-cond-faulting;sink-common-insts;speculate-blocks;simplify-cond-branch;no-speculate-unpredictables>' -S
; Fails on: 22 23

; Found by misfold: miscompile in simplifycfg, with LLVM 22.1.8.
; Function:  @f
; Input:     %a = i4 -1
; Expected:  returns i4 1
; Actual:    returns i4 poison
; At fault:  %switch.downshift = lshr i60 76861433640390912, %switch.shiftamt ; poison is born here: it shifts by the width or more

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i4 @f(i4 %a) {
b0:
  switch i4 %a, label %b2 [
    i4 0, label %b1
    i4 1, label %b1
    i4 4, label %b1
  ]

b1:
  br label %b2

b2:
  %v0 = phi i4 [ 1, %b0 ], [ 0, %b1 ]
  ret i4 %v0
}
