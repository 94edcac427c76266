//! The `RUN:` lines of a test file, read as `opt` command lines. Nothing in them is executed.

use crate::{Flags, Pipeline, catalogue};

/// Starts of the options that choose what `opt` prints or checks, and not what it does to the IR.
const COSMETIC: &str = "debug disable-output disable-verify enable-new-pm experimental-debuginfo \
    opaque-pointers pass-remarks preserve- print- stats time-passes try-experimental-debuginfo \
    verify-analysis-invalidation verify-cfg-preserved verify-each verify-debuginfo \
    write-experimental-debuginfo";

/// Options that may have their value in the next word.
const WITH_VALUE: &str = "o p passes mtriple mcpu mattr data-layout aa-pipeline fault dialect";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLine {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// What it runs, or why it is skipped.
    pub run: Result<Run, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub pipeline: String,
    pub flags: Flags,
    pub layout: Option<String>,
}

pub fn run_lines(text: &str) -> Vec<RunLine> {
    let mut commands: Vec<(usize, String)> = Vec::new();
    for (index, line) in text.lines().take_while(|line| line.trim() != "; END.").enumerate() {
        let Some(command) = command_in(line) else { continue };
        match commands.last_mut() {
            Some((_, start)) if start.ends_with('\\') => {
                start.pop();
                start.extend([" ", command]);
            }
            _ => commands.push((index + 1, command.into())),
        }
    }
    commands.into_iter().map(|(line, command)| RunLine { line, run: read(&command) }).collect()
}

fn command_in(line: &str) -> Option<&str> {
    let comment = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix(';')?;
    Some(comment.trim_start_matches([';', ' ', '\t']).strip_prefix("RUN:")?.trim())
}

fn read(command: &str) -> Result<Run, String> {
    let words = shlex::split(command).ok_or("a quote is not closed")?;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let mut stages = words.split(|word| word.starts_with('|') || ["&&", ";"].contains(word));
    let mut stage = stages.next().unwrap_or_default();
    if !stage.iter().any(|word| word.trim_start_matches('<') == "%s") {
        return Err("it does not read this file".into());
    }
    if let ["llvm-as" | "cat", ..] = stage {
        stage = stages.next().unwrap_or(stage);
    }
    match stage {
        ["misfold", "opt", args @ ..] => read_arguments(args),
        [program, args @ ..] if is_opt(program) => read_arguments(args),
        ["not", ..] => Err("it expects a failure".into()),
        _ => Err(format!("it runs `{}`, not opt", stage.first().unwrap_or(&""))),
    }
}

fn is_opt(program: &str) -> bool {
    let name = program.rsplit(['/', '%']).next().unwrap_or_default();
    name.trim_end_matches(|c: char| c == '-' || c.is_ascii_digit()) == "opt"
}

fn read_arguments(args: &[&str]) -> Result<Run, String> {
    let (mut run, mut passes) = (Run::default(), Vec::new());
    let mut args = args.iter().copied();
    while let Some(arg) = args.next() {
        let option = arg.strip_prefix('-').map(|option| option.trim_start_matches('-'));
        let (name, value) = match option.map(|option| (option, option.split_once('='))) {
            Some((_, Some(pair))) => pair,
            Some((name, None)) if WITH_VALUE.split(' ').any(|known| known == name) => {
                (name, args.next().unwrap_or_default())
            }
            Some((name, None)) => (name, ""),
            None if ["<", ">", "2>", ">>", "&>"].contains(&arg) => ("", args.next().unwrap_or("")),
            None if arg == "%s" || arg.contains(['<', '>']) => continue,
            None => (arg, ""),
        };
        match name {
            // The optimizer comes from misfold's own command line, and has its default analyses.
            "" | "S" | "o" | "aa-pipeline" | "fault" | "dialect" => {}
            _ if COSMETIC.split_whitespace().any(|start| name.starts_with(start)) => {}
            // A test file is data: it does not get to load code or to write files.
            "load" | "load-pass-plugin" => {
                return Err(
                    "it loads a plugin; name that in --opt, and the pipeline in --passes".into()
                );
            }
            _ if name.contains("output")
                || name.ends_with("-dir")
                || name.ends_with("-directory") => {}
            _ if name.contains('%') || value.contains('%') => {
                return Err(format!("`{arg}` needs one of lit's substitutions"));
            }
            "passes" | "p" => passes.push(value.to_owned()),
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" => passes.push(format!("default<{name}>")),
            "mtriple" => run.flags.triple = Some(value.into()),
            "mcpu" => run.flags.cpu = Some(value.into()),
            "mattr" => run.flags.llvm_args.push(format!("-mattr={value}")),
            "data-layout" => run.layout = Some(value.into()),
            // Before the new pass manager, each pass was an option.
            _ if option == Some(name) && catalogue::level(name).is_some() => {
                passes.push(name.into())
            }
            _ => run.flags.llvm_args.push(arg.into()),
        }
    }
    run.pipeline = passes.join(",");
    require_judgeable(&run.pipeline)?;
    Ok(run)
}

fn require_judgeable(pipeline: &str) -> Result<(), String> {
    if pipeline.is_empty() {
        return Err("it names no pass".into());
    }
    let pipeline = pipeline.parse::<Pipeline>().map_err(|error| error.to_string())?;
    if pipeline.names().into_iter().all(catalogue::only_observes) {
        return Err("its passes change nothing".into());
    }
    catalogue::objection(&pipeline).map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(text: &str) -> Result<Run, String> {
        let [line] = &run_lines(text)[..] else { panic!("not one RUN line in {text}") };
        line.run.clone()
    }

    #[test]
    fn the_pipeline_is_found_however_it_is_spelt() {
        for (line, pipeline) in [
            ("opt < %s -passes=gvn -S | FileCheck %s", "gvn"),
            ("opt-19 --passes 'loop-mssa(licm)' %s -o - 2>&1 | FileCheck %s", "loop-mssa(licm)"),
            ("opt -S -p \"default<O2>\" <%s > %t && diff %t %s", "default<O2>"),
            ("opt -O3 -debug-only=licm -disable-output %s 2> /dev/null", "default<O3>"),
            ("llvm-as < %s | opt -sroa -gvn -aa-pipeline basic-aa | llvm-dis", "sroa,gvn"),
            ("misfold opt -passes=gvn --fault some-fault -S %s", "gvn"),
        ] {
            let expected = Run { pipeline: pipeline.into(), ..Run::default() };
            assert_eq!(only(&format!("; RUN: {line}")), Ok(expected), "{line}");
        }
    }

    #[test]
    fn flags_are_kept_across_continued_lines() {
        let text = "\u{feff};; RUN: opt %s -passes=licm -mtriple x86_64-- \\\r\n\
            ; RUN:  -mcpu=skylake -mattr +avx2 -data-layout=E -unroll-count 4 --enable-pre=0\r\n";
        let llvm_args = ["-mattr=+avx2", "-unroll-count", "4", "--enable-pre=0"].map(String::from);
        let (triple, cpu) = (Some("x86_64--".into()), Some("skylake".into()));
        let flags = Flags { triple, cpu, llvm_args: llvm_args.into() };
        assert_eq!(
            only(text),
            Ok(Run { pipeline: "licm".into(), flags, layout: Some("E".into()) })
        );
    }

    #[test]
    fn a_skipped_line_says_why() {
        for (line, why) in [
            ("llc < %s | FileCheck %s", "it runs `llc`"),
            ("not opt -passes=gvn %s", "expects a failure"),
            ("opt -passes=gvn %t.bc", "does not read this file"),
            ("opt -S %s", "names no pass"),
            ("opt -passes='print<loops>' %s", "change nothing"),
            ("opt -passes=asan %s", "`asan`"),
            ("opt -passes=gvn -sample-profile-file=%S/x %s", "substitutions"),
            ("opt -passes='gvn %s", "quote"),
            ("opt -load-pass-plugin=mine.so -passes=mine %s", "plugin"),
        ] {
            let reason = only(&format!("; RUN: {line}")).unwrap_err();
            assert!(reason.contains(why), "{line}: {reason}");
        }
    }
}
