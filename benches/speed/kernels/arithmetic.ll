; Integer arithmetic in a loop: sums the outputs of a SplitMix generator.
define i32 @main() {
entry:
  br label %step

step:
  %left = phi i32 [ 2000000, %entry ], [ %fewer, %step ]
  %state = phi i64 [ 1, %entry ], [ %advanced, %step ]
  %sum = phi i64 [ 0, %entry ], [ %more, %step ]
  %advanced = add i64 %state, -7046029254386353131
  %high = lshr i64 %advanced, 30
  %folded = xor i64 %advanced, %high
  %mixed = mul i64 %folded, -4658895280553007687
  %top = lshr i64 %mixed, 27
  %output = xor i64 %mixed, %top
  %more = add i64 %sum, %output
  %fewer = sub nuw i32 %left, 1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %step

exit:
  %low = trunc i64 %more to i32
  %status = and i32 %low, 127
  ret i32 %status
}
