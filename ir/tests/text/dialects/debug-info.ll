;; input
define void @f(i32 %x) !dbg !3 {
  call void @llvm.dbg.value(metadata i32 %x, metadata !4, metadata !DIExpression()), !dbg !5
  ret void
}
declare void @llvm.dbg.value(metadata, metadata, metadata)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
;; dialect
; 18
;; print 22
define void @f(i32 %x) !dbg !0 {
    #dbg_value(i32 %x, !1, !DIExpression(), !2)
  ret void
}

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}

!0 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !3)
!1 = !DILocalVariable(name: "x", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !5)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "f.c", directory: "")
;; input
define void @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !4, !DIExpression(), !5)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0, keyInstructions: true)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3, atomGroup: 1, atomRank: 1)
;; print 16
define void @f(i32 %x) !dbg !0 {
  call void @llvm.dbg.value(metadata i32 %x, metadata !1, metadata !DIExpression()), !dbg !2
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!3}
!llvm.module.flags = !{!4}

!0 = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !3)
!1 = !DILocalVariable(name: "x", scope: !0)
!2 = !DILocation(line: 1, scope: !0)
!3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !5)
!4 = !{i32 2, !"Debug Info Version", i32 3}
!5 = !DIFile(filename: "f.c", directory: "")
