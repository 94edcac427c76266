; expect: agrees
; Right: Only the load is speculated, which `dereferenceable` allows; the store runs only if the source had one.

define void @src(ptr noalias align 4 dereferenceable(4) %sum, i8 noundef %n) {
entry:
  br label %head
head:
  %i = phi i8 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i8 %i, %n
  br i1 %go, label %body, label %exit
body:
  %v = load i32, ptr %sum
  %w = add i32 %v, 3
  store i32 %w, ptr %sum
  %next = add i8 %i, 1
  br label %head
exit:
  ret void
}

define void @tgt(ptr noalias align 4 dereferenceable(4) %sum, i8 noundef %n) {
entry:
  %v = load i32, ptr %sum
  %k = zext i8 %n to i32
  %d = mul i32 %k, 3
  %w = add i32 %v, %d
  %none = icmp eq i8 %n, 0
  br i1 %none, label %exit, label %write
write:
  store i32 %w, ptr %sum
  br label %exit
exit:
  ret void
}
