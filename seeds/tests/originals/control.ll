; Exceptions, repeated edges, unreachable blocks, recursion, linkage and debug information.
target triple = "x86_64-unknown-linux-gnu"

$shared = comdat any

define linkonce_odr hidden i32 @shared(i32 %n) comdat !dbg !3 {
entry:
  switch i32 %n, label %deeper [
    i32 0, label %done
    i32 1, label %done
  ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}

deeper:
  %less = add i32 %n, -1, !dbg !4
  %below = tail call i32 @shared(i32 %less), !dbg !4
  br label %done

stranded:
  %itself = add i32 %itself, 1
  br label %done

done:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ %below, %deeper ], [ %itself, %stranded ]
  ret i32 %r
}

define internal fastcc i32 @catches(i32 %x, ptr %callback) personality ptr @personality {
entry:
  %first = invoke i32 @shared(i32 %x) to label %join unwind label %caught

caught:
  %exception = landingpad { ptr, i32 } cleanup
  %kind = extractvalue { ptr, i32 } %exception, 1
  %second = call i32 %callback(i32 %kind)
  %third = call i32 asm "bswap $0", "=r,0"(i32 %second)
  %count = call i32 (ptr, ...) @printf(ptr null, i32 %third)
  %rethrow = icmp eq i32 %count, 0
  br i1 %rethrow, label %again, label %join

again:
  resume { ptr, i32 } %exception

join:
  %r = phi i32 [ %first, %entry ], [ %third, %caught ]
  ret i32 %r
}

define void @0() {
  unreachable
}

declare i32 @personality(...)
declare i32 @printf(ptr, ...)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "shared", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 1, scope: !3)
