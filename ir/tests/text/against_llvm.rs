//! The same files, and compilers' output, with LLVM as the judge.

use std::io::{Seek, Write};
use std::process::Command;

use crate::hostile::mutants;
use crate::{files, read, sections};

/// What the command prints, or else its complaint.
fn pipe(command: &str, input: &str) -> Result<String, String> {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let mut words = command.split(' ');
    let output =
        Command::new(words.next().unwrap()).args(words).stdin(stdin).output().expect(command);
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn assert_round_trip(text: &str) {
    let [before, after] =
        [text, &read(text).unwrap().to_string()].map(|it| pipe("opt-22 -S", it).unwrap());
    assert_eq!(before.lines().zip(after.lines()).find(|(before, after)| before != after), None);
    assert_eq!(before.len(), after.len());
}

#[test]
#[ignore = "needs llvm-22, clang-22 and csmith"]
fn compiler_output_survives_the_round_trip() {
    let clang = "clang-22 -w -O2 -g -S -emit-llvm -I/usr/include/csmith -o - -x";
    let folder = tempfile::tempdir().unwrap();
    let csmith =
        Command::new("csmith").args(["--seed", "3"]).current_dir(&folder).output().unwrap();
    let rust = "fn main() { let mut all: Vec<_> = std::env::args().collect(); all.sort(); println!(\"{all:?}\") }";
    assert_round_trip(
        &pipe(&format!("{clang} c -"), str::from_utf8(&csmith.stdout).unwrap()).unwrap(),
    );
    assert_round_trip(&pipe(&format!("{clang} c++ -"), include_str!("sample.cpp")).unwrap());
    assert_round_trip(&pipe("rustc -O -g --emit=llvm-ir -o - -", rust).unwrap());
}

#[test]
#[ignore = "needs llvm-22"]
fn canonical_text_survives_the_round_trip() {
    files("same").iter().for_each(|(_, text)| assert_round_trip(text));
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_refuses_the_invalid_files_too() {
    for (_, file) in files("invalid") {
        for section in sections(&file).filter(|it| it.question == "error") {
            assert!(
                pipe("llvm-as-22 -disable-output", section.input).is_err(),
                "{}",
                section.input
            );
        }
    }
}

/// LLVM's parser refuses some, for words that are only kept here, such as unknown attributes.
#[test]
#[ignore = "needs llvm-22"]
fn llvm_accepts_the_mutants_that_verify() {
    let valid = mutants(2, "debug-info.ll").filter_map(|text| read(text).ok());
    let mut texts: Vec<_> = valid.take(2000).map(|module| module.to_string()).collect();
    texts.sort();
    texts.dedup();
    let complaints: Vec<_> = texts
        .iter()
        .filter_map(|text| pipe("llvm-as-22 -disable-output", text).err())
        .filter(|complaint| complaint.contains("does not verify"))
        .collect();
    assert!(
        complaints.is_empty(),
        "{} of {}: {}",
        complaints.len(),
        texts.len(),
        complaints.concat()
    );
}
