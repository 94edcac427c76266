;; input
define void @f() {
  %a = add float 1.0, 2.0
  ret void
}
;; error
; input:2:8: `add` cannot take `float`, `float`
;; input
define void @f() {
  %a = trunc i8 1 to i16
  ret void
}
;; error
; input:2:3: in @f: `trunc` cannot turn `i8` into `i16`: `%a = trunc i8 1 to i16`
;; input
define void @f() {
  %a = bitcast ptr null to i64
  ret void
}
;; error
; input:2:3: in @f: `bitcast` cannot turn `ptr` into `i64`: `%a = bitcast ptr null to i64`
;; input
define void @f() {
  %a = select <2 x i1> zeroinitializer, i8 0, i8 1
  ret void
}
;; error
; input:2:8: `select` cannot take `<2 x i1>`, `i8`, `i8`
;; input
define void @f() {
  %a = getelementptr { i8 }, ptr null, i32 0, i32 1
  ret void
}
;; error
; input:2:8: `getelementptr` cannot take `ptr`, `i32`, `i32` with these indices
;; input
define void @f(i32 %i) {
  %a = getelementptr { i8 }, ptr null, i32 0, i32 %i
  ret void
}
;; error
; input:2:8: `getelementptr` cannot take `ptr`, `i32`, `i32` with these indices
;; input
define void @f() {
  %a = extractvalue [2 x i8] undef, 2
  ret void
}
;; error
; input:2:8: `extractvalue` cannot take `[2 x i8]` with these indices
;; input
define void @f() {
  %a = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>
  ret void
}
;; error
; input:2:3: in @f: the mask does not fit the operands: `%a = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>`
;; input
define void @f() {
  ret i8 0
}
;; error
; input:2:3: in @f: the function returns `void`: `ret i8 0`
;; input
define void @f() {
  br i8 0, label %b, label %b
b:
  ret void
}
;; error
; input:2:3: in @f: a branch's condition must be `i1`: `br i8 0, label %b, label %b`
;; input
%o = type opaque
define void @f() {
  %a = alloca %o
  ret void
}
;; error
; input:3:3: in @f: the type `%o` has no size: `%a = alloca %o, align 8`
;; input
define void @f() {
  store i8 0, i64 0
  ret void
}
;; error
; input:2:3: in @f: `store` cannot take `i8`, `i64`: `store i8 0, i64 0, align 1`
;; input
define void @f() {
  %a = load atomic i7, ptr null acquire, align 1
  ret void
}
;; error
; input:2:3: in @f: this cannot be atomic on `i7`: `%a = load atomic i7, ptr null acquire, align 1`
;; input
define void @f() {
  store atomic i8 0, ptr null acquire, align 1
  ret void
}
;; error
; input:2:3: in @f: `store` cannot have this ordering: `store atomic i8 0, ptr null acquire, align 1`
;; input
define void @f() {
  %a = atomicrmw fadd ptr null, i32 1 monotonic
  ret void
}
;; error
; input:2:3: in @f: this cannot be atomic on `i32`: `%a = atomicrmw fadd ptr null, i32 1 monotonic, align 4`
;; input
@g = global i64 zext (i64 1 to i64)
;; error
; input:1:1: in @g: `zext` cannot turn `i64` into `i64`
;; input
define void @f() {
  call void (i8) @f(i16 0)
  ret void
}
;; error
; input:2:3: in @f: the arguments and the result do not match `void (i8)`: `call void @f(i16 0)`
;; input
@g = addrspace(1) global i8 0
define void @f() {
  %a = load i8, ptr @g
  ret void
}
;; error
; input:3:3: in @f: @g is in address space 1, not 0: `%a = load i8, ptr @g, align 1`
