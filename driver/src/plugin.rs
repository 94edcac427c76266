//! Adds pass plugins to an optimizer, once they are seen to fit it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::code::{MOST_PLUGINS, libraries_needed_by};
use crate::llvm::{self, Client, Library};
use crate::spec::Kind;
use crate::{Error, Flags, Optimizer, Pipeline, Spec, catalogue};

const LOAD: &str = "-load-pass-plugin";

/// How `opt` is told to load it.
pub(crate) fn option(plugin: &Path) -> String {
    format!("{LOAD}={}", plugin.display())
}

fn is_option(word: &str) -> bool {
    word.contains(LOAD)
}

impl Spec {
    /// The same optimizer with these plugins. A library that cannot be given them in a worker is
    /// tested through its `opt`, and then [`is_library`](Self::is_library) no longer holds.
    pub fn with_plugins(&self, paths: &[PathBuf]) -> Result<Spec, Error> {
        if paths.is_empty() {
            return Ok(self.clone());
        }
        if paths.len() > MOST_PLUGINS {
            return Err(Error::Flag(format!("at most {MOST_PLUGINS} plugins can be loaded")));
        }
        let plugins: Vec<_> =
            paths.iter().map(|path| self.locate(path)).collect::<Result<_, _>>()?;
        let (mut words, dialect) = match &self.kind {
            Kind::Llvm(library) => {
                let library = Arc::new(library.with_plugins(plugins.clone()));
                if self.can_register_plugins(&library)? {
                    return Ok(Spec { kind: Kind::Llvm(library), ..self.clone() });
                }
                let no_opt = "it cannot be given a plugin, and has no `opt` that could";
                (
                    vec![
                        library
                            .opt
                            .clone()
                            .ok_or_else(|| Error::cannot_run(self.name(), no_opt))?,
                    ],
                    None,
                )
            }
            Kind::Command(command) => (command.words.clone(), command.given_dialect()),
            Kind::Builtin(_) | Kind::Custom(_) => {
                return Err(Error::Flag(format!("{} takes no plugin", self.name())));
            }
        };
        words.extend(plugins.iter().map(|plugin| option(plugin)));
        Ok(Spec { kind: Spec::of_words(words, dialect)?.kind, ..self.clone() })
    }

    /// The same library without its plugins. Any other optimizer stays as it is.
    pub fn without_plugins(&self) -> Spec {
        let Kind::Llvm(library) = &self.kind else { return self.clone() };
        self.plain(Arc::new(library.with_plugins(Vec::new()))).with_flags(self.flags.clone())
    }

    /// Whether the user named a pass plugin, in either way.
    pub fn has_plugin(&self) -> bool {
        match &self.kind {
            Kind::Llvm(library) => !library.plugins.is_empty(),
            Kind::Command(command) => command.words.iter().any(|word| is_option(word)),
            Kind::Builtin(_) | Kind::Custom(_) => false,
        }
    }

    /// The plugin's full path, unless it is linked to another release.
    fn locate(&self, plugin: &Path) -> Result<PathBuf, Error> {
        let (name, optimizer) = (plugin.display(), self.name());
        let path = plugin.canonicalize();
        let path =
            path.map_err(|error| Error::NotFound(format!("no plugin at {name}: {error}")))?;
        let needed = libraries_needed_by(&path).unwrap_or_default();
        let linked =
            needed.iter().find_map(|name| llvm::first_number(name.strip_prefix("libLLVM")?));
        match linked {
            Some(release) if release != self.dialect().0 => Err(Error::Flag(format!(
                "the plugin {name} was built for LLVM {release}, and not for {optimizer}; \
                 `--llvm {release}` chooses that release"
            ))),
            _ => Ok(path),
        }
    }

    fn can_register_plugins(&self, library: &Arc<Library>) -> Result<bool, Error> {
        let spec = self.plain(library.clone());
        Client::new(library.clone(), spec).try_plugins().map_err(|error| match error {
            Error::CannotRun { message, .. } => Error::Flag(format!(
                "cannot load a plugin into {}: {}; it has to be built for that same LLVM",
                self.name(),
                message.trim_start_matches("exit status: 1: "),
            )),
            other => other,
        })
    }
}

impl Optimizer {
    /// A plugin does not list its passes, so it is asked for each name that its file suggests.
    pub(crate) fn plugin_passes(&mut self) -> Result<Vec<Pipeline>, Error> {
        if !self.spec().has_plugin() {
            return Ok(Vec::new());
        }
        let Ok(code) = self.spec().code() else { return Ok(Vec::new()) };
        let classes = code
            .in_plugins()
            .filter_map(|it| code.name(it).strip_suffix("::run")?.rsplit("::").next());
        let mut names = BTreeSet::new();
        for word in code.words_in_plugins().into_iter().chain(classes) {
            let kebab = kebab_case(word);
            names.extend([
                word.into(),
                word.to_lowercase(),
                kebab.trim_end_matches("-pass").into(),
                kebab,
            ]);
        }
        names.retain(|name| catalogue::level(name).is_none() && !catalogue::only_observes(name));
        let own = self.backend.select(names.iter().flat_map(|name| name.parse()).collect())?;
        let stock = self
            .spec()
            .without_plugins()
            .with_flags(Flags::default())
            .start()
            .backend
            .select(own.clone())?;
        Ok(own.into_iter().filter(|pass| !stock.contains(pass)).collect())
    }
}

/// `MyDCEPass` gives `my-dce-pass`.
fn kebab_case(word: &str) -> String {
    let (letters, mut kebab) = (word.as_bytes(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let is_by_lowercase = |at: usize| letters.get(at).is_some_and(u8::is_ascii_lowercase);
        if at > 0
            && letter.is_ascii_uppercase()
            && (is_by_lowercase(at - 1) || is_by_lowercase(at + 1))
        {
            kebab.push('-');
        }
        kebab.push(letter.to_ascii_lowercase().into());
    }
    kebab
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_class_suggests_the_name_of_its_pass() {
        assert_eq!(
            ["MyDCEPass", "Folds", "my-pass"].map(super::kebab_case),
            ["my-dce-pass", "folds", "my-pass"]
        );
    }
}
