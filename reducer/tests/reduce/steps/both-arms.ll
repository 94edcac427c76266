; keep: udiv
; keep: store volatile
define void @arms(i32 %n, ptr %p) {
entry:
  switch i32 %n, label %done [ i32 1, label %left  i32 2, label %right  i32 3, label %entry.again ]
entry.again:
  br label %done
left:
  %q = udiv i32 %n, 7
  br label %done
right:
  store volatile i32 %n, ptr %p, align 64
  br label %done
done:
  ret void
}
; ---
define void @f() {
  %v0 = udiv i8 0, 0
  store volatile i8 0, ptr null, align 1
  ret void
}
