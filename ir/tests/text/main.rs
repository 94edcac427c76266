//! The parser, the printer and the verifier, on the files in the folders beside this one.
//!
//! A file in `same/` prints as it is written. The others are made of sections: `;; input` starts a
//! module, and each section after it holds what one question about that module gives. Run with
//! `UPDATE=1` to write today's answers into the files.

mod against_llvm;
mod hostile;
mod tolerance;
mod transfer;

use std::fs;
use std::path::{Path, PathBuf};

use misfold_ir::{Dialect, Module, parse_and_verify, print};

fn files(folder: &str) -> Vec<(PathBuf, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/text").join(folder);
    let mut paths: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn read(text: impl AsRef<[u8]>) -> Result<Module, String> {
    parse_and_verify(text.as_ref(), "input").map_err(|error| error.to_string())
}

struct Section<'a> {
    question: &'a str,
    input: &'a str,
    text: &'a str,
}

fn sections(file: &str) -> impl Iterator<Item = Section<'_>> {
    file.split(";; ").skip(1).scan("", |input, section| {
        let (question, text) = section.split_once('\n').unwrap();
        *input = if question == "input" { text } else { input };
        Some(Section { question, input, text })
    })
}

fn answer(section: &Section) -> String {
    let module = || read(section.input).unwrap();
    let printed = |module: &Module, dialect| {
        print(module, dialect).unwrap_or_else(|error| format!("; {error}\n"))
    };
    let (verb, release) = section.question.split_once(' ').unwrap_or((section.question, "0"));
    let dialect = Dialect(release.parse().unwrap());
    match verb {
        "input" => section.input.into(),
        "error" => format!("; {}\n", read(section.input).expect_err(section.input)),
        "dialect" => format!("; {}\n", module().dialect),
        "print" => printed(&module(), dialect),
        "weaken" => {
            let mut module = module();
            let dropped =
                module.weaken_to(dialect).into_iter().map(|what| format!("; dropped {what}\n"));
            dropped.collect::<String>() + &printed(&module, dialect)
        }
        _ => panic!("`{verb}` is no question"),
    }
}

#[test]
fn each_question_has_its_recorded_answer() {
    for (path, file) in files("dialects").into_iter().chain(files("invalid")) {
        if std::env::var_os("UPDATE").is_some() {
            let updated = sections(&file).map(|it| format!(";; {}\n{}", it.question, answer(&it)));
            fs::write(path, updated.collect::<String>()).unwrap();
            continue;
        }
        for section in sections(&file) {
            assert_eq!(
                answer(&section),
                section.text,
                "`{}` in {}",
                section.question,
                path.display()
            );
        }
    }
}

#[test]
fn canonical_text_prints_as_it_is() {
    for (path, text) in files("same") {
        assert_eq!(read(&text).unwrap().to_string(), text, "{}", path.display());
    }
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    for (_, text) in files("same") {
        let variants = [
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', " \r").into_bytes(),
            text.replace("  ", "\t").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            text.trim_end().into(),
            [b"; caf\xe9 \xff\n", text.as_bytes(), b"; no newline"].concat(),
        ];
        variants.iter().for_each(|variant| assert_eq!(read(variant).unwrap().to_string(), text));
    }
}

#[test]
fn a_name_is_its_bytes_however_they_are_spelt() {
    let module =
        read(b"@\"caf\xe9\" = global ptr @\"\\63af\\e9\"\n@\"plain\" = global ptr @plain").unwrap();
    assert_eq!(
        module.to_string(),
        "@\"caf\\E9\" = global ptr @\"caf\\E9\"\n@plain = global ptr @plain\n"
    );
}

#[test]
fn what_is_not_text_is_named() {
    assert!(read(b"BC\xc0\xde\x35\x14").unwrap_err().contains("llvm-dis"));
    assert!(read(b"\xff\xfe;\0\n\0").unwrap_err().contains("UTF-16"));
}

#[test]
fn unknown_attributes_and_summaries_are_kept() {
    let text = "declare void @f(ptr future(1, 2) hopeful) #0\n\nattributes #0 = { someday }\n\n^0 = flags: 8\n";
    assert_eq!(read(text).unwrap().to_string(), text);
}

#[test]
fn clashing_names_are_kept_apart() {
    let mut module = read(
        "define i8 @f(i8 %x) {\n  %x.1 = add i8 %x, 1\n  %y = add i8 %x.1, %x\n  ret i8 %y\n}",
    )
    .unwrap();
    let (id, last) =
        module.definitions().map(|(id, body)| (id, body.insts().nth(1).unwrap())).next().unwrap();
    module[id].body_mut().unwrap()[last].name = "x".into();
    assert_eq!(misfold_ir::Printer::within(&module, id).inst(last), "%x.2 = add i8 %x.1, %x");
}
