;; input
define void @f() {
  %a = add i8 %b, 1
  %b = add i8 1, 1
  ret void
}
;; error
; input:2:3: in @f: %b does not dominate this use: `%a = add i8 %b, 1`
;; input
define void @f() {
  %a = add i8 %a, 1
  ret void
}
;; error
; input:2:3: in @f: %a does not dominate this use: `%a = add i8 %a, 1`
;; input
define i8 @f(i1 %c) {
  br i1 %c, label %l, label %j
l:
  %a = add i8 1, 1
  br label %j
j:
  ret i8 %a
}
;; error
; input:7:3: in @f: %a does not dominate this use: `ret i8 %a`
;; input
define void @f() {
e:
  br label %e
}
;; error
; input:3:3: in @f: the entry block cannot be jumped to: `br label %e`
;; input
define void @f(i1 %c) {
e:
  br i1 %c, label %j, label %j
j:
  %a = phi i8 [ 0, %e ]
  ret void
}
;; error
; input:5:3: in @f: a phi needs one entry for each edge into its block: `%a = phi i8 [ 0, %e ]`
;; input
define void @f(i1 %c) {
e:
  br i1 %c, label %j, label %j
j:
  %a = phi i8 [ 0, %e ], [ 1, %e ]
  ret void
}
;; error
; input:5:3: in @f: a phi has different values for one block: `%a = phi i8 [ 0, %e ], [ 1, %e ]`
;; input
define void @f() {
e:
  br label %j
j:
  %b = add i8 1, 1
  %a = phi i8 [ 0, %e ]
  ret void
}
;; error
; input:6:3: in @f: only phis may come before this: `%a = phi i8 [ 0, %e ]`
;; input
define void @f() {
  switch i8 0, label %j [ i8 1, label %j i8 1, label %j ]
j:
  ret void
}
;; error
; input:2:3: in @f: a case is listed twice: `switch i8 0, label %j [`
;; input
declare i32 @p(...)
define void @f() personality ptr @p {
  invoke void @f() to label %j unwind label %j
j:
  ret void
}
;; error
; input:3:3: in @f: this edge cannot lead to a block that starts with `ret`: `invoke void @f() to label %j unwind label %j`
;; input
declare i32 @p(...)
define void @f() personality ptr @p {
  br label %j
j:
  %l = landingpad i8 cleanup
  ret void
}
;; error
; input:3:3: in @f: this edge cannot lead to a block that starts with `landingpad`: `br label %j`
;; input
define void @f() {
  invoke void @f() to label %j unwind label %u
j:
  ret void
u:
  %l = landingpad i8 cleanup
  ret void
}
;; error
; input:6:3: in @f: the function needs a personality: `%l = landingpad i8 cleanup`
;; input
declare i32 @p(...)
define i8 @f() personality ptr @p {
  %r = invoke i8 @f() to label %j unwind label %u
u:
  %l = landingpad i8 cleanup
  br label %j
j:
  ret i8 %r
}
;; error
; input:8:3: in @f: %r does not dominate this use: `ret i8 %r`
;; input
define void @f() {
  musttail call void @f()
  store i8 0, ptr null
  ret void
}
;; error
; input:2:3: in @f: a `musttail` call must be followed by a return of its result: `musttail call void @f()`
;; input
define void @f() {
  musttail call void @f(i8 0)
  ret void
}
;; error
; input:2:3: in @f: a `musttail` call must have its caller's parameters: `musttail call void @f(i8 0)`
;; input
define void @f() {
e:
  store ptr blockaddress(@f, %e), ptr null
  ret void
}
;; error
; input:3:3: in @f: `blockaddress` names an entry block, or no block: `store ptr blockaddress(@f, %e), ptr null, align 8`
