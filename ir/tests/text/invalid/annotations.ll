;; input
declare void @f(i32 nonnull)
;; error
; input:1:1: in @f: `nonnull` does not apply to `i32`
;; input
declare void @f(i8 range(i16 0, 1))
;; error
; input:1:1: in @f: `range(i16 0, 1)` does not apply to `i8`
;; input
declare void @f(ptr nounwind)
;; error
; input:1:1: in @f: `nounwind` is not an attribute of a parameter
;; input
declare noundef void @f()
;; error
; input:1:1: in @f: `noundef` does not apply to `void`
;; input
declare void @f(i8 zeroext signext)
;; error
; input:1:1: in @f: only one of `zeroext`, `signext`, `noext` may be given
;; input
declare i8 @f(i16 returned)
;; error
; input:1:1: in @f: a `returned` parameter must have the result's type
;; input
declare void @f() optnone
;; error
; input:1:1: in @f: `optnone` needs `noinline`
;; input
declare void @f(ptr writable) memory(read)
;; error
; input:1:1: in @f: `writable` needs leave to write to argument memory
;; input
declare void @f(ptr initializes((4, 8), (0, 2)))
;; error
; input:1:1: in @f: `initializes((4, 8), (0, 2))` is malformed
;; input
declare ptr @f(ptr) allocsize(0)
;; error
; input:1:1: in @f: `allocsize` must name integer parameters
;; input
declare void @f(i8 immarg)
;; error
; input:1:1: in @f: `immarg` is only for intrinsics
;; input
define void @f(i1 %c) {
  %a = call i8 @llvm.ctlz.i8(i8 1, i1 %c)
  ret void
}
;; error
; input:2:3: in @f: argument 2 must be a literal: `%a = call i8 @llvm.ctlz.i8(i8 1, i1 %c)`
;; input
define void @f() {
  %a = call i8 @llvm.smax.i8(i8 0, i16 0)
  ret void
}
;; error
; input:2:3: in @f: @llvm.smax.i8 cannot have the type `i8 (i8, i16)`: `%a = call i8 @llvm.smax.i8(i8 0, i16 0)`
;; input
define void @f() {
  %a = call i8 @llvm.bswap.i8(i8 1)
  ret void
}
;; error
; input:2:3: in @f: `llvm.bswap` cannot take these arguments: `%a = call i8 @llvm.bswap.i8(i8 1)`
;; input
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}
;; error
; input:2:3: in @f: `llvm.lifetime.start` cannot take these arguments: `call void @llvm.lifetime.start.p0(ptr %p)`
;; input
declare void @llvm.trap()
define void @f() {
  store ptr @llvm.trap, ptr null
  ret void
}
;; error
; input:3:3: in @f: the address of @llvm.trap cannot be taken: `store ptr @llvm.trap, ptr null, align 8`
;; input
define void @f() {
  call void @llvm.assume(i1 true) [ "align"(ptr null) ]
  ret void
}
;; error
; input:2:3: in @f: the bundle `align` is malformed: `call void @llvm.assume(i1 true) [ "align"(ptr null) ]`
;; input
define void @f() {
  call void asm "", "r"()
  ret void
}
;; error
; input:2:3: in @f: the constraints do not match the arguments and the result: `call void asm "", "r"()`
;; input
define void @f() {
  %a = load i8, ptr null, !range !{i16 0, i16 1}
  ret void
}
;; error
; input:2:3: in @f: `!range` is malformed or does not belong here: `%a = load i8, ptr null, align 1`
;; input
define void @f() {
  %a = load i8, ptr null, !range !{i8 0, i8 4, i8 2, i8 9}
  ret void
}
;; error
; input:2:3: in @f: `!range` is malformed or does not belong here: `%a = load i8, ptr null, align 1`
;; input
define void @f() {
  %a = load i8, ptr null, !nonnull !{}
  ret void
}
;; error
; input:2:3: in @f: `!nonnull` is malformed or does not belong here: `%a = load i8, ptr null, align 1`
;; input
define void @f() {
  br i1 true, label %j, label %j, !prof !{!"branch_weights", i32 1}
j:
  ret void
}
;; error
; input:2:3: in @f: `!prof` is malformed or does not belong here: `br i1 true, label %j, label %j`
;; input
declare internal void @f()
;; error
; input:1:1: in @f: a declaration cannot be `internal`
;; input
@a = alias i8, ptr @g
@g = external global i8
;; error
; input:1:1: in @a: its target is not defined
;; input
@a = alias i8, ptr @b
@b = alias i8, ptr @a
;; error
; input:1:1: in @a: its chain of aliases does not end
;; input
@g = common global i8 1
;; error
; input:1:1: in @g: only a mutable, zeroed variable in no comdat can be `common`
