; RUN: opt < %s -passes='simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>' -S
; Fails on: 19

; Found by misfold: miscompile in simplifycfg, with LLVM 19.1.7.
; Function:  @f
; Input:     %a = i2 0
; Expected:  returns i2 0
; Actual:    returns i2 poison
; At fault:  %switch.offset = add nsw i2 %switch.tableidx, -2 ; poison is born here: it wraps as a signed number

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define i2 @f(i2 %a) {
b0:
  switch i2 %a, label %b4 [
    i2 -1, label %b1
    i2 0, label %b3
    i2 1, label %b2
  ]

b1:
  br label %b4

b2:
  br label %b4

b3:
  br label %b4

b4:
  %v0 = phi i2 [ %a, %b0 ], [ %a, %b1 ], [ 1, %b2 ], [ 0, %b3 ]
  ret i2 %v0
}
