;; input
define void @f() {
  %a = add i32 1
  ret void
}
;; error
; input:3:3: expected `,`, but found `ret`
;; input
define void @f() {
  %a = addd i32 1, 2
  ret void
}
;; error
; input:2:8: `addd` is not an instruction
;; input
define void @f() {
  %a = add i32 %b, 1
  ret void
}
;; error
; input:2:16: `%b` is not defined
;; input
define void @f(i64 %x) {
  %a = add i32 %x, 1
  ret void
}
;; error
; input:2:16: `%x` has the type `i64`, not `i32`
;; input
define void @f() {
  %a = add i8 %b, 1
  %b = add i16 1, 1
  ret void
}
;; error
; input:2:15: `%b` has the type `i16`, not `i8`
;; input
define void @f() {
  %a = add i8 1, 1
  %a = add i8 1, 1
  ret void
}
;; error
; input:3:3: `%a` is defined twice
;; input
define void @f() {
  %2 = add i8 1, 1
  %1 = add i8 1, 1
  ret void
}
;; error
; input:3:3: this must be numbered 3 or higher
;; input
define void @f() {
  br label %nowhere
}
;; error
; input:2:12: `%nowhere` is not defined
;; input
define void @f() {
  %a = store i8 0, ptr null
  ret void
}
;; error
; input:2:3: this instruction gives no value to name
;; input
define void @f() {
  %a = add i8 1, 1
}
;; error
; input:3:1: expected an instruction, but found `}`
;; input
define void @f() {
  %a = add exact i8 1, 1
  ret void
}
;; error
; input:2:8: this `add` cannot be `exact`
;; input
define void @f() {
  %a = fadd float 0x3FB999999999999A, 0.5
  ret void
}
;; error
; input:2:19: `0x3FB999999999999A` is not exactly a `float`
;; input
define void @f() {
  %a = load i8, ptr null, align 3
  ret void
}
;; error
; input:2:33: an alignment must be a power of two, at most 2^32
;; input
define void @f() {
  call void @missing()
  ret void
}
;; error
; input:2:13: `@missing` is not defined
;; input
define void @f() {
  ret void, !note !7
}
;; error
; input:2:19: `!7` is not defined
;; input
@g = global [2 x i8] [i8 1]
;; error
; input:1:22: `[2 x i8]` has 2 members, not 1
;; input
@g = global i8 0
@g = global i8 1
;; error
; input:2:1: `@g` is defined twice
;; input
%t = type { i8, [1 x %t] }
@g = global %t zeroinitializer
;; error
; input:1:22: `%t` contains itself
;; input
@g = global %t zeroinitializer
;; error
; input:1:13: `%t` is not a type
;; input
@s = global [1 x i8] c"a
;; error
; input:1:23: expected a string, but found a string or a comment that is never closed
;; input
target datalayout = "q8"
;; error
; input:1:21: `q8` is not valid in a data layout
;; input
@g = global i32 “1”
;; error
; input:1:17: expected a value of type `i32`, but found `\u{201c}`
;; input
@g = global <2 x [1 x i8]> zeroinitializer
;; error
; input:1:18: a vector cannot hold `[1 x i8]`
