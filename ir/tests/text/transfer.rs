//! Extracting and importing parts of modules.

use misfold_ir::{Module, verify};

use crate::{files, read};

#[test]
fn an_extract_has_only_what_its_root_reaches() {
    let module = read(
        "@used = global i8 0, !note !0\n@unused = global i8 0, !note !1\n!0 = !{ptr @unused}\n!1 = !{!\"gone\"}\n\
         define ptr @f() {\n  ret ptr @used\n}",
    )
    .unwrap();
    let root = module.find("f").unwrap();
    let part = module.extract([root]);
    assert_eq!(part.find("f"), Some(root));
    let expected =
        "@used = global i8 0, !note !0\n\ndefine ptr @f() {\n  ret ptr @used\n}\n\n!0 = !{null}\n";
    assert_eq!(part.to_string(), expected);
}

#[test]
fn an_import_merges_declarations_and_keeps_definitions_and_structs_apart() {
    let text = |field| {
        format!(
            "%t = type {{ {field} }}\ndeclare void @h(%t)\ndefine void @f() {{\n  call void @h(%t undef)\n  ret void\n}}"
        )
    };
    let (mut target, source) = (read(text("i8")).unwrap(), read(text("i16")).unwrap());
    let copy = target.import(&source, source.find("f").unwrap());
    assert_eq!((target[copy].name().as_str(), target.globals().len()), ("f.1", 3));
    let printed = target.to_string();
    assert!(printed.starts_with("%t = type { i8 }\n%\"t.1\" = type { i16 }\n"), "{printed}");
    read(printed).unwrap();
}

#[test]
fn every_global_can_be_imported_twice() {
    for (_, text) in files("same") {
        let source = read(text).unwrap();
        for &id in source.globals().iter().filter(|&&id| !source[id].name().starts_with("llvm.")) {
            let mut target = Module::default();
            target.import(&source, id);
            target.import(&source, id);
            verify(&target).unwrap();
            read(target.to_string()).unwrap();
        }
    }
}
