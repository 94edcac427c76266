; RUN: opt -load-pass-plugin=%shlibdir/folds%shlibext -passes=folds -S %s | FileCheck %s
; What the author of folds.cpp would test. Each is folded rightly, whichever mistake is on.

define i32 @mul_by_power_of_two(i32 %x) {
  %r = mul nsw i32 %x, 8
  ret i32 %r
}

define i32 @signed_division(i32 %x) {
  %r = sdiv exact i32 %x, 4
  ret i32 %r
}

define i32 @shift_pair(i32 %x) {
  %up = shl i32 %x, 5
  %r = lshr i32 %up, 3
  ret i32 %r
}

define i32 @add_chain(i32 %x) {
  %sum = add nuw i32 %x, 3
  %r = add nuw i32 %sum, 4
  ret i32 %r
}

define i1 @compare_of_sum(i32 %x) {
  %sum = add nsw i32 %x, 5
  %r = icmp slt i32 %sum, 20
  ret i1 %r
}

define i1 @select_to_and(i1 %c, i1 noundef %x) {
  %r = select i1 %c, i1 %x, i1 false
  ret i1 %r
}

define float @float_difference(float %x) {
  %r = fsub nnan float %x, %x
  ret float %r
}

define i32 @forward_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
