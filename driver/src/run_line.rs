//! The `RUN:` lines of a test file, read as `opt` and `llc` commands. Nothing in them is executed.
//!
//! The test's IR is followed through pipes and temporary files. Where one `opt` reads what another
//! wrote, their pipelines are joined into one run.

use std::collections::HashMap;

use crate::llc_line::Llc;
use crate::shell::{self, Command};
use crate::{Flags, Pipeline, catalogue};

/// Starts of the options that choose what `opt` prints or checks, and not what it does to the IR.
const COSMETIC: &str = "debug disable-output disable-verify enable-new-pm experimental-debuginfo \
    opaque-pointers pass-remarks preserve- print- stats time-passes try-experimental-debuginfo \
    verify-analysis-invalidation verify-cfg-preserved verify-each verify-debuginfo \
    write-experimental-debuginfo filter-print-funcs";

/// The tools that pass IR on without changing what it means.
const CONVERTERS: [&str; 4] = ["cat", "llvm-as", "llvm-dis", "tee"];

/// Options that may have their value in the next word.
const WITH_VALUE: &str = "o p passes mtriple mcpu mattr data-layout aa-pipeline fault dialect load \
    load-pass-plugin";

/// One run, or one part that is skipped. A line may have several.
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
    /// Whether it loads a plugin. A test file is data, so only the user says which.
    pub needs_plugin: bool,
}

/// The test's IR after a run, or why that is not known.
type Flow = Result<Run, String>;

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
    let mut files = HashMap::from([("%s".to_owned(), Ok(Run::default()))]);
    let mut lines = Vec::new();
    for (line, command) in commands {
        lines.extend(read(&command, text, &mut files).into_iter().map(|run| RunLine { line, run }));
    }
    lines
}

fn command_in(line: &str) -> Option<&str> {
    let comment = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix(';')?;
    Some(comment.trim_start_matches([';', ' ', '\t']).strip_prefix("RUN:")?.trim())
}

/// `files` holds the flows that earlier commands wrote.
fn read(line: &str, test: &str, files: &mut HashMap<String, Flow>) -> Vec<Flow> {
    let pipelines = match shell::pipelines(line) {
        Ok(pipelines) => pipelines,
        Err(why) => return vec![Err(why.into())],
    };
    let runs: Vec<_> =
        pipelines.iter().flat_map(|pipeline| follow(pipeline, test, files)).collect();
    if !runs.is_empty() {
        return runs;
    }
    let programs = pipelines.iter().flatten().filter_map(|command| command.words.first());
    let program = programs.min_by_key(|program| CONVERTERS.contains(&program.as_str()));
    vec![Err(format!("it runs `{}`, not opt or llc", program.map_or("", String::as_str)))]
}

/// The runs of one pipeline of the shell, and the reason for each `opt` that is not in one.
fn follow(pipeline: &[Command], test: &str, files: &mut HashMap<String, Flow>) -> Vec<Flow> {
    let (mut runs, mut piped): (Vec<Flow>, Option<Flow>) = Default::default();
    let mut stages = 0;
    for Command { words, stdin, stdout } in pipeline {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (words, expects_failure) = without_prefixes(&words);
        let Some((&program, args)) = words.split_first() else { continue };
        let output_at = args.iter().position(|&arg| arg == "-o").map(|at| at + 1);
        let output = output_at.and_then(|at| args.get(at).copied());
        let output = output.or_else(|| args.iter().find_map(|arg| arg.strip_prefix("-o=")));
        let inputs = args.iter().enumerate().filter(|&(at, _)| Some(at) != output_at);
        let mut inputs = inputs.map(|(_, &arg)| arg).chain(stdin.as_deref());
        let input = inputs.find_map(|name| files.get(name).cloned()).or(piped.take());
        let flow = if let Some((args, llc)) = tool_arguments(words, test) {
            stages += 1;
            let flow = match &input {
                _ if expects_failure => Err("it expects a failure".into()),
                None => Err("it does not read this file".into()),
                Some(before) => before.clone().and_then(|run| run.then(read_arguments(args, llc)?)),
            };
            match &flow {
                // This run takes in the one that feeds it.
                Ok(_) if runs.last() == input.as_ref() => _ = runs.pop(),
                Err(why) if stages > 1 => {
                    runs.push(Err(format!("only its `opt` number {stages}, as {why}")));
                }
                _ => {}
            }
            if flow.is_ok() || stages == 1 {
                runs.push(flow.clone());
            }
            Some(flow.map_err(|_| "it reads what a skipped `opt` wrote".into()))
        } else if CONVERTERS.contains(&program) {
            input
        } else {
            input.map(|_| Err(format!("it reads what `{program}` wrote")))
        };
        match (output.filter(|&name| name != "-").or(stdout.as_deref()), flow) {
            (Some(file), Some(flow)) if file != "%s" => _ = files.insert(file.into(), flow),
            (_, flow) => piped = flow,
        }
    }
    runs.into_iter().map(|run| run.and_then(Run::if_it_transforms)).collect()
}

/// The command without `env` and `not` before it, and whether it is expected to fail.
fn without_prefixes<'w>(mut words: &'w [&'w str]) -> (&'w [&'w str], bool) {
    let mut expects_failure = false;
    while let [first, rest @ ..] = words
        && (["env", "not", "--crash"].contains(first) || first.contains('='))
    {
        expects_failure |= *first == "not";
        words = rest;
    }
    (words, expects_failure)
}

/// The arguments of an `opt`, or those of an `llc` and a reader for them.
fn tool_arguments<'w, 't>(
    words: &'w [&'w str],
    test: &'t str,
) -> Option<(&'w [&'w str], Option<Llc<'t>>)> {
    let is = |tool: &str, program: &str| {
        let name = program.rsplit(['/', '%', '{']).next().unwrap_or_default();
        name.trim_end_matches(|c: char| "-}".contains(c) || c.is_ascii_digit()) == tool
    };
    match words {
        ["misfold", "opt", args @ ..] => Some((args, None)),
        [program, args @ ..] if is("opt", program) => Some((args, None)),
        [program, args @ ..] if is("llc", program) => Some((args, Some(Llc::new(test)))),
        _ => None,
    }
}

fn read_arguments(args: &[&str], mut llc: Option<Llc>) -> Result<Run, String> {
    let (mut run, mut passes) = (Run::default(), Vec::new());
    let mut args = args.iter().copied().peekable();
    while let Some(arg) = args.next() {
        let Some(option) = arg.strip_prefix('-').map(|option| option.trim_start_matches('-'))
        else {
            let lowercase = arg.to_lowercase();
            if arg.starts_with('%') && (lowercase.contains("load") || lowercase.contains("plugin"))
            {
                run.needs_plugin = true;
            } else if !arg.starts_with("%s") && !arg.starts_with("%t") {
                return Err(format!("`{arg}` is neither an option nor this file"));
            }
            continue;
        };
        // The input is a substitution, so any other word after an option is its value.
        let takes_next = WITH_VALUE.split_whitespace().any(|name| name == option);
        let is_value = |word: &&str| takes_next || !word.starts_with(['-', '%']);
        let (name, value, next) = match option.split_once('=') {
            Some((name, value)) => (name, value, None),
            None => {
                let next = args.next_if(is_value);
                (option, next.unwrap_or_default(), next)
            }
        };
        if let Some(llc) = &mut llc
            && llc.read(name, value, &mut run)?
        {
            continue;
        }
        match name {
            // The optimizer comes from misfold's own command line, and has its default analyses.
            "" | "S" | "o" | "aa-pipeline" | "fault" | "dialect" => {}
            _ if COSMETIC.split_whitespace().any(|start| name.starts_with(start)) => {}
            "load" | "load-pass-plugin" => run.needs_plugin = true,
            // A test file is data: it does not get to write files.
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
            _ if value.is_empty() && catalogue::level(name).is_some() => passes.push(name.into()),
            _ => run.flags.llvm_args.extend([arg].into_iter().chain(next).map(String::from)),
        }
    }
    passes.extend(llc.map(|llc| llc.finish(&run).to_string()));
    run.pipeline = passes.join(",");
    if !run.pipeline.is_empty() {
        let pipeline = run.pipeline.parse::<Pipeline>().map_err(|error| error.to_string())?;
        catalogue::objection(&pipeline).map_or(Ok(()), Err)?;
    }
    Ok(run)
}

impl Run {
    /// One run that does what this one and then `next` do.
    fn then(mut self, next: Run) -> Result<Run, String> {
        let conflict = || Err("its options differ from those of the `opt` before it".into());
        for (ours, theirs) in [
            (&mut self.flags.triple, next.flags.triple),
            (&mut self.flags.cpu, next.flags.cpu),
            (&mut self.layout, next.layout),
        ] {
            match theirs {
                Some(theirs) if ours.as_ref().is_some_and(|ours| *ours != theirs) => {
                    return conflict();
                }
                Some(theirs) => *ours = Some(theirs),
                None => {}
            }
        }
        let (ours, theirs) = (&mut self.flags.llvm_args, next.flags.llvm_args);
        let name = |arg: &str| {
            Some(arg.strip_prefix('-')?.trim_start_matches('-').split('=').next()?.to_owned())
        };
        if *ours != theirs {
            let our_names: Vec<_> = ours.iter().filter_map(|arg| name(arg)).collect();
            if theirs.iter().filter_map(|arg| name(arg)).any(|name| our_names.contains(&name)) {
                return conflict();
            }
            ours.extend(theirs);
        }
        if !self.pipeline.is_empty() && !next.pipeline.is_empty() {
            self.pipeline.push(',');
        }
        self.pipeline += &next.pipeline;
        self.needs_plugin |= next.needs_plugin;
        Ok(self)
    }

    fn if_it_transforms(self) -> Result<Run, String> {
        let pipeline = self.pipeline.parse::<Pipeline>().map_err(|_| "it names no pass")?;
        if pipeline.names().into_iter().all(catalogue::only_observes) {
            return Err("its passes change nothing".into());
        }
        Ok(self)
    }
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
            ("opt -passes=gvn -S < %s| FileCheck %s", "gvn"),
            ("opt -passes=gvn -S %s -o %t; FileCheck %s <%t", "gvn"),
            ("env A=1 opt -debug-only instcombine -passes=gvn %s 2>&1|FileCheck %s", "gvn"),
            ("opt -passes=sroa < %s | opt -S | opt -passes=slsr -S | FileCheck %s", "sroa,slsr"),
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
            Ok(Run {
                pipeline: "licm".into(),
                flags,
                layout: Some("E".into()),
                needs_plugin: false
            })
        );
    }

    #[test]
    fn every_opt_is_run_or_said_to_be_left_out() {
        let runs = |text: &str| -> Vec<String> {
            let describe = |line: RunLine| line.run.map_or_else(|why| why, |run| run.pipeline);
            run_lines(text).into_iter().map(describe).collect()
        };
        assert_eq!(runs("; RUN: opt -O1 %s | FileCheck %s && opt -gvn %s"), ["default<O1>", "gvn"]);
        assert_eq!(
            runs("; RUN: opt -sroa %s -o %t.bc\n; RUN: opt -gvn %t.bc"),
            ["sroa", "sroa,gvn"]
        );
        assert_eq!(
            runs("; RUN: opt -sroa %s | opt -passes=asan | opt -gvn"),
            [
                "sroa",
                "only its `opt` number 2, as `asan` instruments the program",
                "only its `opt` number 3, as it reads what a skipped `opt` wrote"
            ]
        );
        let conflicting = runs("; RUN: opt -gvn -enable-pre=0 %s | opt -gvn -enable-pre=1");
        assert!(conflicting[0] == "gvn" && conflicting[1].contains("options differ"));
    }

    #[test]
    fn a_plugin_is_noted_however_its_path_is_spelt() {
        for load in [
            "-load-pass-plugin=%shlibdir/libMine%shlibext",
            "--load-pass-plugin %{plugin}",
            "-load ./mine.so -load-pass-plugin ./mine.so",
            "%loadnewpmbye",
        ] {
            let expected = Run { pipeline: "mine".into(), needs_plugin: true, ..Run::default() };
            assert_eq!(only(&format!("; RUN: opt {load} -passes=mine %s")), Ok(expected), "{load}");
        }
    }

    #[test]
    fn a_skipped_line_says_why() {
        for (line, why) in [
            ("lli < %s | FileCheck %s", "it runs `lli`"),
            ("not opt -passes=gvn %s", "expects a failure"),
            ("opt -passes=gvn %t.bc", "does not read this file"),
            ("opt -S %s", "names no pass"),
            ("opt -passes='print<loops>' %s", "change nothing"),
            ("opt -passes=asan %s", "`asan`"),
            ("opt -passes=gvn -sample-profile-file=%S/x %s", "substitutions"),
            ("opt -passes='gvn %s", "quote"),
            ("sed s/a/b/ %s | opt -passes=gvn", "what `sed` wrote"),
        ] {
            let reason = only(&format!("; RUN: {line}")).unwrap_err();
            assert!(reason.contains(why), "{line}: {reason}");
        }
    }
}
