; expect: agrees
; Right: Only the branch is inverted; the store still goes through %b.

define void @src(ptr %a, ptr %b) {
entry:
  %end = getelementptr i8, ptr %a, i64 4
  %same = icmp eq ptr %end, %b
  br i1 %same, label %write, label %done
write:
  store i8 1, ptr %b
  br label %done
done:
  ret void
}

define void @tgt(ptr %a, ptr %b) {
entry:
  %end = getelementptr i8, ptr %a, i64 4
  %differ = icmp ne ptr %end, %b
  br i1 %differ, label %done, label %write
write:
  store i8 1, ptr %b
  br label %done
done:
  ret void
}
