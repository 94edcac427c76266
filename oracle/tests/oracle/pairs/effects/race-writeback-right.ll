; expect: agrees
; Right: The store that the source did not make goes to a private slot, which no other thread can see.

@hits = global i32 0

define void @src(i1 noundef %locked, i32 %v) {
entry:
  br i1 %locked, label %write, label %done
write:
  store i32 %v, ptr @hits
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %locked, i32 %v) {
  %scratch = alloca i32
  %to = select i1 %locked, ptr @hits, ptr %scratch
  store i32 %v, ptr %to
  ret void
}
