; expect: departs, equal-pointers
; Wrong: %end may be one past its object and equal to %b, yet it is not based on %b, so it may not write there.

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
  %same = icmp eq ptr %end, %b
  br i1 %same, label %write, label %done
write:
  store i8 1, ptr %end
  br label %done
done:
  ret void
}
