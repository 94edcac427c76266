; Loads and stores at addresses that depend on the data: shuffles a table and stirs its entries.
@table = internal global [2048 x i64] zeroinitializer, align 8

define i32 @main() {
entry:
  br label %swap

swap:
  %count = phi i64 [ 0, %entry ], [ %next, %swap ]
  %carry = phi i64 [ 12345, %entry ], [ %stirred, %swap ]
  %near = and i64 %count, 2047
  %far = lshr i64 %carry, 53
  %near.slot = getelementptr inbounds i64, ptr @table, i64 %near
  %far.slot = getelementptr inbounds i64, ptr @table, i64 %far
  %near.value = load i64, ptr %near.slot, align 8
  %far.value = load i64, ptr %far.slot, align 8
  %joined = add i64 %carry, %far.value
  %stirred = mul i64 %joined, 6364136223846793005
  store i64 %stirred, ptr %near.slot, align 8
  store i64 %near.value, ptr %far.slot, align 8
  %next = add nuw i64 %count, 1
  %done = icmp eq i64 %next, 1400000
  br i1 %done, label %exit, label %swap

exit:
  %top = lshr i64 %stirred, 57
  %status = trunc i64 %top to i32
  ret i32 %status
}
