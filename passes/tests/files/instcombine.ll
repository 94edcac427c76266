; RUN: misfold opt -S -passes=instcombine %s
target datalayout = "p1:32:32-ni:2"

define i64 @padded_stride_and_narrow_index(i8 %x) {
  %p = getelementptr i24, ptr null, i8 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i64 @inbounds_gives_nsw(i64 %x) {
  %p = getelementptr inbounds i32, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i64 @fields_and_chains(i64 %x, i64 %y) {
  %p = getelementptr { i32, [3 x i16] }, ptr null, i64 1, i32 1, i64 %x
  %q = getelementptr i8, ptr %p, i64 %y
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}

define i64 @cut_to_the_index_width(i64 %x) {
  %p = getelementptr i8, ptr addrspace(1) null, i64 %x
  %r = ptrtoint ptr addrspace(1) %p to i64
  ret i64 %r
}

define i64 @keeps_non_integral_pointer(i64 %x) {
  %p = getelementptr i32, ptr addrspace(2) null, i64 %x
  %r = ptrtoint ptr addrspace(2) %p to i64
  ret i64 %r
}

define i64 @keeps_scalable_stride(i64 %x) {
  %p = getelementptr <vscale x 1 x i8>, ptr null, i64 %x
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i16 @merges_constants_and_casts(i8 %x) {
  %a = add nsw i8 100, %x
  %b = add nsw i8 %a, 100
  %wide = sext i8 %b to i32
  %r = trunc i32 %wide to i16
  ret i16 %r
}
