; expect: diverges, new store
; Wrong: The memory model forbids a store on a path that had none: it can undo another thread's write to @hits.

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
  %old = load i32, ptr @hits
  %new = select i1 %locked, i32 %v, i32 %old
  store i32 %new, ptr @hits
  ret void
}
