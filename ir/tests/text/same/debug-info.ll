define i32 @twice(i32 %x) !dbg !0 {
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
    #dbg_value(!DIArgList(i32 %y, i32 1), !1, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !2)
  %y = shl i32 %x, 1, !dbg !2
  ret i32 %y, !dbg !2
}

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}

!0 = distinct !DISubprogram(name: "twice", file: !5, line: 1, type: !6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !3)
!1 = !DILocalVariable(name: "x", arg: 1, scope: !0, type: !7)
!2 = !DILocation(line: 2, column: 3, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !5, emissionKind: FullDebug)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "twice.c", directory: "")
!6 = !DISubroutineType(types: !8)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !{!7, !7}
