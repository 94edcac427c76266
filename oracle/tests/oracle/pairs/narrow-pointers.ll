; An address space with less room than the usual objects take.
target datalayout = "p:8:8"

; expect scaled: agrees
define ptr @src_scaled(ptr %p, i8 %i) {
  %q = getelementptr nusw i16, ptr %p, i8 %i
  ret ptr %q
}
define ptr @tgt_scaled(ptr %p, i8 %i) {
  %bytes = mul nsw i8 %i, 2
  %q = getelementptr nusw i8, ptr %p, i8 %bytes
  ret ptr %q
}
