//! Finds the LLVMs on this machine, and asks each which release it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::{env, io};

use misfold_ir::Dialect;

use super::worker;
use crate::code::Code;
use crate::machine::memory_hint;
use crate::process::QUERY_TIME;
use crate::{Error, crash, machine, run_limited};

/// Lists more places to look: each is a prefix, or a folder of prefixes.
const SEARCH_PATH: &str = "MISFOLD_LLVM_PATH";

/// Where Debian, Fedora, Arch, Gentoo, the BSDs, Homebrew and `make install` put the library.
const LIBRARY_FOLDERS: [&str; 9] = [
    "/usr/lib/ARCH-linux-*",
    "/usr/lib64",
    "/usr/lib",
    "/usr/lib*/llvm*/lib*",
    "/usr/lib/llvm/*/lib*",
    "/usr/local/lib",
    "/usr/local/llvm*/lib",
    "/usr/local/opt/llvm*/lib",
    "/opt/homebrew/opt/llvm*/lib",
];

/// Smaller files with the library's name are linker scripts.
const SMALLEST_LIBRARY: u64 = 1 << 20;

#[derive(Clone, Debug, Default)]
pub(crate) struct Library {
    pub path: PathBuf,
    pub plugins: Vec<PathBuf>,
    pub name: String,
    pub release: u32,
    /// What to give `--llvm` for it.
    pub selector: String,
    /// The `opt` that belongs to it.
    pub opt: Option<String>,
    help: OnceLock<String>,
    code: OnceLock<Result<Arc<Code>, String>>,
}

impl Library {
    fn open(path: PathBuf, selector: String) -> Result<Library, Error> {
        let unknown = Library { path, selector, ..Library::default() };
        let (answer, path) = (ask(&unknown, "-version")?, &unknown.path);
        let (release, version) =
            version_in(&answer).ok_or_else(|| unloadable(path, "it names no version"))?;
        require_supported(release, &format!("{} is LLVM {version}", path.display()))?;
        let opt = find_opt(path, release, &unknown.selector);
        Ok(Library { name: format!("LLVM {version}"), release, opt, ..unknown })
    }

    /// In place of those that it has.
    pub fn with_plugins(&self, plugins: Vec<PathBuf>) -> Library {
        let mut name = self.name.split(" with ").next().unwrap_or_default().to_owned();
        for plugin in &plugins {
            name += &format!(" with {}", plugin.file_name().unwrap_or_default().display());
        }
        Library { plugins, name, help: OnceLock::new(), code: OnceLock::new(), ..self.clone() }
    }

    /// Reading it takes a tenth of a second, so that waits until it is needed.
    pub fn code(&self) -> Result<Arc<Code>, Error> {
        let files: Vec<_> = [&self.path].into_iter().chain(&self.plugins).collect();
        let read = || Code::read(&files).map(Arc::new).map_err(|error| error.to_string());
        self.code.get_or_init(read).clone().map_err(Error::NoCoverage)
    }

    /// The C API ignores an unknown option in silence, so we look for it in the library's help.
    pub fn has_option(&self, name: &str) -> Result<bool, Error> {
        if self.help.get().is_none() {
            _ = self.help.set(ask(self, "-help-list-hidden")?);
        }
        let lines = self.help.get().into_iter().flat_map(|help| help.lines());
        let listed = lines.filter_map(|line| line.trim_start().strip_prefix('-'));
        Ok(listed
            .filter_map(|line| line.trim_start_matches('-').split(['=', ' ', '[']).next())
            .any(|option| option == name))
    }
}

/// What the library prints for an option such as `-version`, after which it exits.
fn ask(library: &Library, option: &str) -> Result<String, Error> {
    let name = library.path.display().to_string();
    let run = || {
        let command = worker::command(library, "", &[option.into()]);
        let output = command.and_then(|command| run_limited(command, b"", QUERY_TIME));
        output.map_err(|error| Error::from_io(&name, error))
    };
    let output = machine::unless_killed(&name, run, |output| Some(output.as_ref()?.status))?;
    let output = output.ok_or_else(|| unloadable(&library.path, "it does not answer"))?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        return Err(unloadable(&library.path, &crash::message(output.status, &log)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

fn unloadable(path: &Path, why: &str) -> Error {
    let why = why.trim_start_matches("exit status: 1: ");
    let why = why.trim_start_matches(&format!("{}: ", path.display()));
    if is_library(path) {
        Error::Machine(format!("cannot load {}: {why}{}", path.display(), memory_hint()))
    } else {
        Error::NotFound(format!("{} is not a libLLVM: {why}", path.display()))
    }
}

/// The release and the whole version in the output of `--version`.
pub(crate) fn version_in(text: &str) -> Option<(u32, String)> {
    let version = text.split_once("LLVM version ")?.1.split_whitespace().next()?;
    Some((first_number(version)?, version.into()))
}

pub(crate) fn first_number(text: &str) -> Option<u32> {
    text.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

pub(crate) fn require_supported(release: u32, what: &str) -> Result<(), Error> {
    if Dialect(release) < Dialect::OLDEST {
        let oldest = Dialect::OLDEST;
        return Err(Error::NotFound(format!("{what}; misfold tests {oldest} and newer")));
    }
    Ok(())
}

/// `which` is a release, `rustc`, a library, or a tree that holds one.
pub(crate) fn find(which: &str) -> Result<Library, Error> {
    let path = match which.parse() {
        Ok(release) => of_release(release)?,
        Err(_) if which == "rustc" => {
            of_rustc()?.ok_or_else(|| Error::NotFound("no Rust toolchain with a libLLVM".into()))?
        }
        Err(_) => {
            let path = Path::new(which).canonicalize().map_err(|error| {
                Error::NotFound(format!(
                    "no LLVM at {which}: {error}; give a path, a release such as 19, or `rustc`"
                ))
            })?;
            let missing = || Error::NotFound(format!("{which} holds no libLLVM and no bin/opt"));
            let library = if path.is_dir() { in_tree(&path) } else { Some(path.clone()) };
            return Library::open(library.ok_or_else(missing)?, path.display().to_string());
        }
    };
    Library::open(path, which.into())
}

/// The installed LLVMs that can be loaded, oldest first.
pub(crate) fn installed() -> impl Iterator<Item = Library> {
    let candidates = by_release().into_iter();
    candidates.filter_map(|(release, path)| Library::open(path, release.to_string()).ok())
}

/// The newest that is installed, or else the Rust toolchain's.
pub(crate) fn newest() -> Result<Option<Library>, Error> {
    or_rustc(by_release().pop_last())
}

/// The installed LLVM of this release, or else the Rust toolchain's if it is one.
pub(crate) fn any_of_release(release: u32) -> Result<Option<Library>, Error> {
    let library = or_rustc(by_release().remove_entry(&release))?;
    Ok(library.filter(|library| library.release == release))
}

fn or_rustc(installed: Option<(u32, PathBuf)>) -> Result<Option<Library>, Error> {
    match installed {
        Some((release, path)) => Library::open(path, release.to_string()).map(Some),
        None => of_rustc()?.map(|path| Library::open(path, "rustc".into())).transpose(),
    }
}

pub(crate) fn opt_of_static_tree(which: &str) -> Option<String> {
    let tree = Path::new(which).canonicalize().ok()?;
    let opt = tree.join("bin/opt");
    let is_static = opt.is_file() && in_tree(&tree).is_none();
    (is_static && which != "rustc" && which.parse::<u32>().is_err())
        .then(|| opt.display().to_string())
}

fn of_release(release: u32) -> Result<PathBuf, Error> {
    require_supported(release, &format!("LLVM {release} is too old"))?;
    by_release().remove(&release).ok_or_else(|| {
        let mut choices: Vec<_> = by_release().keys().map(u32::to_string).collect();
        if let Ok(Some(_)) = of_rustc() {
            choices.push("rustc".into());
        }
        let choices = if choices.is_empty() { "none".into() } else { choices.join(", ") };
        let advice = format!("{SEARCH_PATH} can name more places");
        Error::NotFound(format!("LLVM {release} is not installed (found: {choices}); {advice}"))
    })
}

fn of_rustc() -> Result<Option<PathBuf>, Error> {
    let output = match Command::new("rustc").args(["--print", "sysroot"]).output() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        output => output.map_err(|error| Error::from_io("`rustc`", error))?,
    };
    if !output.status.success() {
        let why = crash::message(output.status, &String::from_utf8_lossy(&output.stderr));
        return Err(Error::Machine(format!("`rustc` does not run: {why}{}", memory_hint())));
    }
    Ok(in_tree(Path::new(String::from_utf8_lossy(&output.stdout).trim_end())))
}

/// One library for each release: from the search path, the conda environment, or the system.
fn by_release() -> BTreeMap<u32, PathBuf> {
    let mut prefixes = Vec::new();
    let named = env::var_os(SEARCH_PATH).unwrap_or_default();
    for folder in env::split_paths(&named).filter(|folder| folder.is_dir()) {
        let inside = entries(&folder);
        prefixes.push(folder);
        prefixes.extend(inside);
    }
    prefixes.extend(env::var_os("CONDA_PREFIX").filter(|name| !name.is_empty()).map(PathBuf::from));
    let folders = prefixes.iter().flat_map(|prefix| [prefix.join("lib"), prefix.join("lib64")]);
    first_of_each_release(folders.chain(system_folders()))
}

fn system_folders() -> impl Iterator<Item = PathBuf> {
    let patterns = LIBRARY_FOLDERS.iter().map(|pattern| pattern.replace("ARCH", env::consts::ARCH));
    patterns.filter_map(|pattern| glob::glob(&pattern).ok()).flatten().flatten()
}

fn first_of_each_release(folders: impl Iterator<Item = PathBuf>) -> BTreeMap<u32, PathBuf> {
    let mut found = BTreeMap::new();
    for path in folders.flat_map(|folder| libraries_in(&folder)) {
        // Where the file's name has no number, as on macOS, a folder's name has.
        let release = path.iter().rev().find_map(|part| first_number(part.to_str()?));
        if let Some(release) = release.filter(|&release| Dialect(release) >= Dialect::OLDEST) {
            found.entry(release).or_insert(path);
        }
    }
    found
}

fn in_tree(tree: &Path) -> Option<PathBuf> {
    let found = ["lib", "lib64", ""].iter().find_map(|part| libraries_in(&tree.join(part)).pop());
    // Debian keeps the library apart from the tree, and names both after the release.
    found.or_else(|| {
        let release = tree.to_str()?.strip_prefix("/usr/lib/llvm-")?.parse().ok()?;
        first_of_each_release(system_folders()).remove(&release)
    })
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let libraries = entries(folder).into_iter().filter(|path| is_library(path));
    let mut libraries: Vec<_> = libraries.flat_map(|path| path.canonicalize()).collect();
    libraries.sort();
    libraries
}

fn is_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (name.starts_with("libLLVM.") || name.starts_with("libLLVM-"))
        && (name.contains(".so") || name.ends_with(".dylib"))
        && path.metadata().is_ok_and(|file| file.len() >= SMALLEST_LIBRARY)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

/// The `opt` beside the library, or else the one on `PATH` that is named after the release.
fn find_opt(library: &Path, release: u32, selector: &str) -> Option<String> {
    let beside = library.parent()?.parent()?.join("bin/opt");
    let numbered = format!("opt-{release}");
    let search_path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&search_path).map(|folder| folder.join(&numbered));
    let on_path = on_path.flat_map(|opt| opt.canonicalize()).next();
    match beside.canonicalize() {
        Ok(opt) if Some(&opt) != on_path.as_ref() => Some(beside.display().to_string()),
        Err(_) if selector != release.to_string() => None,
        _ => on_path.map(|_| numbered),
    }
}
