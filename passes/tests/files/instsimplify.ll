; RUN: misfold opt -S -passes=instsimplify %s
target datalayout = "p1:32:32-ni:2"

define i64 @bytes_from_null(i64 %x) {
  %p = getelementptr i8, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i64 @after_leading_zeros(i64 %x) {
  %p = getelementptr inbounds { [4 x i8], i32 }, ptr null, i64 0, i32 0, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define <2 x i64> @in_each_lane(<2 x i64> %x) {
  %p = getelementptr i8, ptr null, <2 x i64> %x
  %r = ptrtoint <2 x ptr> %p to <2 x i64>
  ret <2 x i64> %r
}

define i64 @keeps_wider_stride(i64 %x) {
  %p = getelementptr i64, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i32 @keeps_field_index() {
  %p = getelementptr { i32, i8 }, ptr null, i32 0, i32 1
  %r = ptrtoint ptr %p to i32
  ret i32 %r
}

define i64 @keeps_index_that_is_cut(i64 %x) {
  %p = getelementptr i8, ptr addrspace(1) null, i64 %x
  %r = ptrtoint ptr addrspace(1) %p to i64
  ret i64 %r
}

define i64 @keeps_non_integral_pointer(i64 %x) {
  %p = getelementptr i8, ptr addrspace(2) null, i64 %x
  %r = ptrtoint ptr addrspace(2) %p to i64
  ret i64 %r
}

define <2 x i8> @folds_lanes() {
  %r = ashr <2 x i8> <i8 -8, i8 1>, <i8 1, i8 8>
  ret <2 x i8> %r
}

define i32 @folds_floats() {
  %x = sitofp i8 -7 to float
  %y = fdiv float %x, 2.0
  %r = fptosi float %y to i32
  ret i32 %r
}

define i8 @identities(i8 %x, i1 %c) {
  %a = or i8 0, %x
  %b = select i1 %c, i8 %a, i8 %x
  %r = sub i8 %b, %x
  ret i8 %r
}

define i8 @cancels(i8 %x, i8 %y) {
  %sum = add i8 %y, %x
  %r = sub i8 %sum, %y
  ret i8 %r
}

define i1 @compares_with_a_limit(i8 %x) {
  %r = icmp sge i8 127, %x
  ret i1 %r
}

define i1 @keeps_comparison_with_the_other_limit(i8 %x) {
  %r = icmp uge i8 127, %x
  ret i1 %r
}

define i8 @keeps_division_by_zero() {
  %r = udiv i8 1, 0
  ret i8 %r
}

define double @keeps_nan() {
  %r = fdiv double 0.0, 0.0
  ret double %r
}

define float @keeps_negation_of_a_freely_signed_zero(float %x, ptr %out) {
  %once = fneg nsz float %x
  store float %once, ptr %out
  %twice = fneg float %once
  ret float %twice
}
