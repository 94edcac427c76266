//! The code generator as a pipeline's last step, such as `codegen<O2;global-isel;cpu=x86-64-v3>`.

use std::fmt;
use std::ops::RangeInclusive;
use std::process::ExitStatus;
use std::str::FromStr;

use crate::llvm::worker;
use crate::{Error, Flags, Outcome, Pipeline, crash};

const NAME: &str = "codegen";
const USAGE: &str = "it takes O0 to O3, global-isel, verify, pic, cpu=NAME, abi=NAME, and features \
    such as +avx2, with `;` between them";

/// What a back end says when it is given what its target lacks, in lower case.
const REFUSALS: [&str; 9] = [
    "not support",
    "unsupported",
    "not implemented",
    "unimplemented",
    "not yet",
    "no libcall",
    "cannot expand masked_compress for scalable",
    "for scalable vectors is undefined",
    "don't know how to legalize this scalable",
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Codegen {
    pub level: u8,
    /// Without it, the selector is FastISel at level 0 and SelectionDAG above, on every target.
    pub global_isel: bool,
    /// Whether the machine verifier runs after each pass.
    pub verify: bool,
    pub pic: bool,
    /// These three have the last word over the optimizer's [`Flags`].
    pub cpu: Option<String>,
    pub features: Vec<String>,
    pub abi: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    Assembly,
    Object,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Emitted {
    File(Vec<u8>),
    /// The back end says that its target lacks something. That is no bug.
    Refused {
        message: String,
        function: Option<String>,
    },
    /// As [`Outcome::Crash`]. In both, `function` is the one that was being compiled, if known.
    Crash {
        message: String,
        frames: Vec<String>,
        function: Option<String>,
    },
    Hang,
}

impl Codegen {
    pub fn at_level(level: u8) -> Codegen {
        let (cpu, features, abi) = Default::default();
        Codegen { level, global_isel: false, verify: false, pic: false, cpu, features, abi }
    }

    /// The passes before the step, which may be none, and the step, if the pipeline ends in one.
    pub fn split(pipeline: &str) -> Result<Option<(String, Codegen)>, Error> {
        if !pipeline.contains(NAME) {
            return Ok(None);
        }
        let parsed: Pipeline = pipeline.parse()?;
        let (text, names) = (parsed.to_string(), parsed.names());
        let (passes, last) = text.rsplit_once(',').unwrap_or(("", &text));
        match names.iter().position(|&name| name == NAME) {
            None => Ok(None),
            Some(index) if index + 1 == names.len() && !last.ends_with(')') => {
                let step = last.parse().map_err(|why| Error::pipeline(pipeline, why))?;
                Ok(Some((passes.to_owned(), step)))
            }
            Some(_) => Err(Error::pipeline(pipeline, "`codegen` can only be the last step")),
        }
    }

    /// The step that the pipeline ends in, if it ends in a valid one.
    pub fn of(pipeline: &str) -> Option<Codegen> {
        Some(Codegen::split(pipeline).ok()??.1)
    }

    /// The options that are LLVM's own, and not `llc`'s. Each is spelt out, so that none is left
    /// over from an earlier module.
    pub(crate) fn llvm_options(&self) -> [String; 3] {
        [
            format!("-global-isel={}", u8::from(self.global_isel)),
            "-global-isel-abort=0".into(),
            format!("-verify-machineinstrs={}", u8::from(self.verify)),
        ]
    }

    /// The arguments with which `llc` does the same.
    pub fn llc_args(&self, flags: &Flags) -> Vec<String> {
        let flags = Flags { cpu: self.cpu.clone().or(flags.cpu.clone()), ..flags.clone() };
        let mut args = flags.to_opt_args();
        if !self.features.is_empty() {
            args.push(format!("-mattr={}", self.features.join(",")));
        }
        args.extend(self.abi.iter().map(|abi| format!("-target-abi={abi}")));
        args.push(format!("-O{}", self.level));
        if self.global_isel {
            args.extend(["-global-isel".into(), "-global-isel-abort=0".into()]);
        } else if self.level == 0 {
            args.push("-global-isel=0".into());
        }
        for (is_on, option) in
            [(self.pic, "-relocation-model=pic"), (self.verify, "-verify-machineinstrs")]
        {
            if is_on {
                args.push(option.into());
            }
        }
        args
    }

    /// The steps that are plainer in one way.
    pub fn simplifications(&self) -> Vec<Codegen> {
        let with = |edit: &dyn Fn(&mut Codegen)| {
            let mut step = self.clone();
            edit(&mut step);
            step
        };
        let mut steps = vec![
            with(&|step| step.verify = false),
            with(&|step| step.pic = false),
            with(&|step| step.global_isel = false),
            with(&|step| step.level = 2),
            with(&|step| step.cpu = None),
            with(&|step| step.abi = None),
        ];
        // An ABI may need any of the features.
        let droppable = if self.abi.is_some() { 0 } else { self.features.len() };
        steps.extend((0..droppable).rev().map(|at| with(&|step| drop(step.features.remove(at)))));
        steps.retain(|step| step != self);
        steps
    }
}

impl Flags {
    /// What `-mattr` names, each with its sign.
    pub fn features(&self) -> Vec<String> {
        worker::features(self.llvm_args.iter().map(String::as_str))
    }

    /// The widths of a vector register that options such as `-riscv-v-vector-bits-min` allow.
    pub fn vector_bits(&self) -> RangeInclusive<u32> {
        let words: Vec<_> = self.llvm_args.iter().flat_map(|arg| arg.split('=')).collect();
        let value = |end: &str| {
            let pair = words.windows(2).rfind(|pair| pair[0].ends_with(end))?;
            pair[1].parse().ok().filter(|&bits| bits > 0)
        };
        value("vector-bits-min").unwrap_or(0)..=value("vector-bits-max").unwrap_or(u32::MAX)
    }
}

impl FromStr for Codegen {
    type Err = String;

    fn from_str(text: &str) -> Result<Codegen, String> {
        let parameters = text.strip_prefix(NAME).unwrap_or(text).trim_matches(['<', '>']);
        let mut step = Codegen::at_level(2);
        for parameter in parameters.split(';').filter(|parameter| !parameter.is_empty()) {
            match (parameter, parameter.split_once('=')) {
                ("O0" | "O1" | "O2" | "O3", _) => step.level = parameter.as_bytes()[1] - b'0',
                ("global-isel", _) => step.global_isel = true,
                ("verify", _) => step.verify = true,
                ("pic", _) => step.pic = true,
                (_, Some(("cpu", cpu))) => step.cpu = Some(cpu.into()),
                (_, Some(("abi", abi))) => step.abi = Some(abi.into()),
                _ if parameter.starts_with(['+', '-']) => step.features.push(parameter.into()),
                _ => return Err(format!("`codegen` has no parameter `{parameter}`; {USAGE}")),
            }
        }
        Ok(step)
    }
}

impl fmt::Display for Codegen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{NAME}<O{}", self.level)?;
        for (is_on, name) in
            [(self.global_isel, "global-isel"), (self.verify, "verify"), (self.pic, "pic")]
        {
            if is_on {
                write!(f, ";{name}")?;
            }
        }
        self.cpu.iter().try_for_each(|cpu| write!(f, ";cpu={cpu}"))?;
        self.features.iter().try_for_each(|feature| write!(f, ";{feature}"))?;
        self.abi.iter().try_for_each(|abi| write!(f, ";abi={abi}"))?;
        f.write_str(">")
    }
}

/// The `llc` that belongs to a program such as `build/bin/opt` or `opt-19`.
pub(crate) fn llc_beside(opt: &str) -> Option<String> {
    let (folder, name) = opt.split_at(opt.rfind('/').map_or(0, |slash| slash + 1));
    let release =
        name.strip_prefix("opt").filter(|rest| rest.is_empty() || rest.starts_with('-'))?;
    Some(format!("{folder}llc{release}"))
}

/// Fails if the log says that the target has no such CPU or feature, which LLVM would pass over.
pub(crate) fn require_known_target(log: &str) -> Result<(), Error> {
    match log.lines().find(|line| line.contains("is not a recognized")) {
        Some(line) => Err(Error::Flag(line.split(" (ignoring").next().unwrap_or(line).into())),
        None => Ok(()),
    }
}

/// What it means that a code generator ended with `status` on a valid input.
pub(crate) fn death(status: ExitStatus, log: &str) -> Result<Emitted, Error> {
    require_known_target(log)?;
    let quoted = |before: &str, after: char| {
        let (_, rest) = log.rsplit_once(before)?;
        Some(rest.split(after).next()?.trim().to_owned())
    };
    let function = quoted("' on function '@", '\'').map(|name| name.trim_matches('"').into());
    let (mut message, mut frames) = match crash::outcome(status, log, &NAME.parse()?)? {
        Outcome::Crash { message, frames } => (message, frames),
        // One of the code generator's own passes over IR has written it.
        _ => (format!("invalid IR: {}", crash::first_line(log)), Vec::new()),
    };
    let lowercase = message.to_lowercase();
    if let Some((before, complaint)) = log.split_once("*** Bad machine code: ") {
        // The verifier's own frames and count of errors are alike for all its complaints.
        let complaint = complaint.split(" ***").next().unwrap_or_default();
        let pass = before.lines().find_map(|line| line.strip_prefix("# After "));
        message = crash::tidy(&format!("bad machine code: {complaint}"));
        frames = pass.map(|pass| format!("after {pass}")).into_iter().collect();
    } else if message.starts_with("error:")
        || message.starts_with("LLVM ERROR:") && REFUSALS.iter().any(|it| lowercase.contains(it))
    {
        return Ok(Emitted::Refused { message: without_function(&message), function });
    } else if let Some((start, node)) = message.split_once(" = ")
        && start.contains("Cannot select")
    {
        // The node's types, flags and operands vary from case to case.
        let opcode = node.split([' ', '<']).next().unwrap_or_default();
        message = format!("LLVM ERROR: Cannot select: {opcode}");
    } else {
        // Where a library has few symbols, the pass may be all that tells two crashes apart.
        frames.extend(quoted("Running pass '", '\'').map(|pass| format!("in {pass}")));
    }
    Ok(Emitted::Crash { message, frames, function })
}

/// A diagnostic such as `error: <unknown>:0:0: in function f i8 (i8): why`, as `why`.
fn without_function(message: &str) -> String {
    let why = message.rsplit_once("): ").or(message.split_once(": "));
    why.map_or(message, |(_, why)| why).to_owned()
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_step_reads_back_and_can_only_come_last() {
        let text = "codegen<O1;global-isel;verify;pic;cpu=sifive-u74;+v;-c;abi=lp64d>";
        let (passes, step) = Codegen::split(&format!("gvn, loop(licm),{text}")).unwrap().unwrap();
        assert_eq!((passes.as_str(), step.to_string().as_str()), ("gvn,loop(licm)", text));
        assert_eq!(Codegen::of("codegen"), Some(Codegen::at_level(2)));
        assert!(Codegen::split("codegenprepare").unwrap().is_none());
        for bad in
            ["codegen<O2>,gvn", "function(gvn,codegen<O2>)", "codegen<O4>", "codegen,codegen"]
        {
            assert!(matches!(Codegen::split(bad), Err(Error::Pipeline { .. })), "{bad}");
        }
    }

    #[test]
    fn a_death_is_a_refusal_or_a_crash_without_what_varies() {
        let died = |log: &str| {
            let log = format!("{log}\nRunning pass 'Selection' on function '@f7'\n");
            death(ExitStatus::from_raw(1 << 8), &log).unwrap()
        };
        let function = Some("f7".to_owned());
        assert_eq!(
            died("error: <unknown>:0:0: in function f7 float (float): SSE is disabled"),
            Emitted::Refused { message: "SSE is disabled".into(), function: function.clone() }
        );
        let crash = |message: &str, frames: &[&str]| {
            let frames = frames.iter().map(|&frame| frame.into()).collect();
            Emitted::Crash { message: message.into(), frames, function: function.clone() }
        };
        assert_eq!(
            died("LLVM ERROR: Cannot select: t9: v2i8 = abs nsw t3"),
            crash("LLVM ERROR: Cannot select: abs", &[])
        );
        assert_eq!(
            died("# After Peephole\n*** Bad machine code: No def ***\nLLVM ERROR: Found 2 errors."),
            crash("bad machine code: No def", &["after Peephole"])
        );
    }
}
