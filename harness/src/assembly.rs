//! A code generator's output, made fit to read.

use misfold_driver::{Codegen, Emitted, FileType, Optimizer};

use crate::Error;
use crate::text::{comparable, excerpt};

/// Starts of the lines that are there for the assembler, the linker or a debugger.
const BOOKKEEPING: &str = ".addrsig .att_syntax .attribute .cfi_ .file .globl .ident .Lfunc_ .option \
    .p2align .prefalign .section .size .text .type .variant_";

/// The labels, the instructions and the data, without comments that stand alone.
pub fn essentials(assembly: &str) -> impl Iterator<Item = &str> {
    assembly.lines().map(str::trim_end).filter(|line| {
        let word = line.trim_start();
        let mut starts = BOOKKEEPING.split_whitespace().chain(["#", "//"]);
        !word.is_empty() && !starts.any(|start| word.starts_with(start))
    })
}

/// The essentials of the function that starts at `label`.
pub fn function<'a>(assembly: &'a str, label: &str) -> impl Iterator<Item = &'a str> {
    let start = assembly.find(&format!("\n{label}")).map_or("", |at| &assembly[at..]);
    essentials(start.split("\n.Lfunc_end").next().unwrap_or_default()).skip(1)
}

/// `None` if the code generator gives no output.
pub fn compile(
    optimizer: &mut Optimizer,
    ir: &str,
    step: &Codegen,
) -> Result<Option<String>, Error> {
    let limit = optimizer.time_limit(ir);
    Ok(match optimizer.emit(ir, step, FileType::Assembly, limit)? {
        Emitted::File(text) => Some(String::from_utf8_lossy(&text).into_owned()),
        _ => None,
    })
}

/// The source, and below it the assembly if there is any.
pub fn listing(source: &str, assembly: Option<&str>) -> String {
    let mut text = comparable(source);
    if let Some(assembly) = assembly {
        text.push('\n');
        text.extend(essentials(assembly).flat_map(|line| [line, "\n"]));
    }
    excerpt(&text)
}
