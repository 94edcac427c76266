//! Links that open an example in Compiler Explorer or in Alive2. Each holds its whole case.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use misfold_harness::{Codegen, Kind, Pipeline};
use misfold_ir::{GlobalKind, Module};
use serde_json::json;

use crate::Finding;
use crate::example::invocation;
use crate::fingerprint::has;
use crate::releases::Version;
use crate::text::shell_line;

/// Servers turn down a longer address.
const LONGEST_LINK: usize = 8000;

/// As items of a Markdown list.
pub(super) fn links(finding: &Finding) -> Vec<String> {
    let links = [("Compiler Explorer", compiler_explorer(finding)), ("Alive2", alive2(finding))];
    let fitting = links
        .into_iter()
        .filter_map(|(site, link)| Some((site, link.filter(|it| it.len() <= LONGEST_LINK)?)));
    fitting.map(|(site, link)| format!("- [{site}]({link})")).collect()
}

/// It has stock releases and trunk, and so no bug of the user's own.
fn compiler_explorer(finding: &Finding) -> Option<String> {
    let (span, example) = (finding.span(), finding.example());
    let release = match (span.first_good, Version::new(&span.last_bad?, None).major()?) {
        (None, _) => "trunk".into(),
        (_, major @ ..=16) => format!("{major}00"),
        // LLVM withdrew 17.0.0, and from 18 on a release starts at N.1.0.
        (_, 17) => "1701".into(),
        (_, major) => format!("{major}10"),
    };
    let (tool, arguments) = invocation(&example.pipeline, &example.flags);
    Some(link(
        "https://godbolt.org",
        &example.source,
        &format!("{tool}{release}"),
        &shell_line(arguments.iter().map(String::as_str)),
    ))
}

/// It compares one function with one other, and knows nothing of scalable vectors.
fn alive2(finding: &Finding) -> Option<String> {
    let failure = finding.example().failure().ok().filter(|it| it.kind() == Kind::Miscompile)?;
    if Codegen::of(&failure.pipeline).is_some() {
        return None;
    }
    let (mut pair, mut target) = (failure.source.clone(), failure.target()?);
    let fits = |module: &Module| {
        module.definitions().count() == 1 && !has(module, |inst| inst.ty.is_scalable())
    };
    if !fits(&pair)
        || !fits(&target)
        || !failure.pipeline.parse::<Pipeline>().ok()?.is_function_level()
    {
        return None;
    }
    let (source_id, target_id) = (failure.function_in(&pair)?, failure.function_in(&target)?);
    pair.rename(source_id, "src".into());
    target.rename(target_id, "tgt".into());
    // Both sides have to use the source's variables, and only a declaration is merged.
    for id in target.globals().to_vec() {
        if let (Some(_), GlobalKind::Variable(variable)) =
            (pair.find(target[id].name()), &mut target[id].kind)
        {
            variable.initializer = None;
        }
    }
    pair.import(&target, target_id);
    Some(link("https://alive2.llvm.org/ce", &pair.to_string(), "alive", ""))
}

fn link(site: &str, source: &str, compiler: &str, options: &str) -> String {
    let compilers = [json!({ "id": compiler, "options": options })];
    let state = json!({ "sessions": [{ "id": 1, "language": "llvm", "source": source, "compilers": compilers }] });
    format!("{site}/clientstate/{}", URL_SAFE.encode(state.to_string()))
}
