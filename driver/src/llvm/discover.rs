//! Finds the LLVMs on this machine, and asks each which release it is.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use misfold_ir::Dialect;

use super::worker;
use crate::{Error, Limits, crash, run_limited};

/// Where Debian, Fedora, Arch, Gentoo, the BSDs, Homebrew and `make install` put the library.
const LIBRARY_FOLDERS: [&str; 9] = [
    "/usr/lib/*-linux-*",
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

#[derive(Debug)]
pub(crate) struct Library {
    pub path: PathBuf,
    pub name: String,
    pub release: u32,
    /// What to give `--llvm` for it.
    pub selector: String,
    /// The `opt` that belongs to it.
    pub opt: Option<String>,
    help: OnceLock<String>,
}

impl Library {
    fn open(path: PathBuf, selector: String) -> Result<Library, Error> {
        let not_llvm = |why| Error::NotFound(format!("{} is not a libLLVM: {why}", path.display()));
        let answer = ask(&path, "-version").map_err(not_llvm)?;
        let (release, version) =
            version_in(&answer).ok_or_else(|| not_llvm("it names no version".into()))?;
        require_supported(release, &format!("{} is LLVM {version}", path.display()))?;
        let opt = find_opt(&path, release, &selector);
        let name = format!("LLVM {version}");
        Ok(Library { path, name, release, selector, opt, help: OnceLock::new() })
    }

    /// The C API ignores an unknown option in silence, so we look for it in the library's help.
    pub fn has_option(&self, name: &str) -> bool {
        let help =
            self.help.get_or_init(|| ask(&self.path, "-help-list-hidden").unwrap_or_default());
        let listed = help.lines().filter_map(|line| line.trim_start().strip_prefix('-'));
        listed
            .filter_map(|line| line.trim_start_matches('-').split(['=', ' ', '[']).next())
            .any(|option| option == name)
    }
}

/// What the library prints for an option such as `-version`, after which it exits.
fn ask(library: &Path, option: &str) -> Result<String, String> {
    let run = || run_limited(worker::command(library, "", &[option.into()])?, b"", &Limits::QUERY);
    match run().map_err(|error| error.to_string())? {
        Some(output) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        }
        Some(output) => Err(crash::first_line(&String::from_utf8_lossy(&output.stderr))),
        None => Err("it does not answer".into()),
    }
}

/// The release and the whole version in the output of `--version`.
pub(crate) fn version_in(text: &str) -> Option<(u32, String)> {
    let version = text.split_once("LLVM version ")?.1.split_whitespace().next()?;
    Some((first_number(version)?, version.into()))
}

fn first_number(text: &str) -> Option<u32> {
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
        Err(_) if which == "rustc" => of_rustc()?,
        Err(_) => {
            let path = Path::new(which)
                .canonicalize()
                .map_err(|error| Error::NotFound(format!("no LLVM at {which}: {error}")))?;
            let missing = || Error::NotFound(format!("{which} holds no libLLVM and no bin/opt"));
            let library = if path.is_dir() { in_tree(&path) } else { Some(path.clone()) };
            return Library::open(library.ok_or_else(missing)?, path.display().to_string());
        }
    };
    Library::open(path, which.into())
}

/// The system's LLVMs that can be tested, oldest first. Each is loaded only when it is reached.
pub(crate) fn installed() -> impl DoubleEndedIterator<Item = Library> {
    let candidates = system_libraries().into_iter();
    candidates.filter_map(|(release, path)| Library::open(path, release.to_string()).ok())
}

/// The system's LLVM of this release, or else the Rust toolchain's if it is one.
pub(crate) fn any_of_release(release: u32) -> Option<Library> {
    let library = find(&release.to_string()).or_else(|_| find("rustc"));
    library.ok().filter(|library| library.release == release)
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
    system_libraries().remove(&release).ok_or_else(|| {
        let mut choices: Vec<_> = system_libraries().keys().map(u32::to_string).collect();
        choices.extend(of_rustc().ok().map(|_| "rustc".into()));
        let choices = if choices.is_empty() { "none".into() } else { choices.join(", ") };
        Error::NotFound(format!("LLVM {release} is not installed (found: {choices})"))
    })
}

fn of_rustc() -> Result<PathBuf, Error> {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output();
    let output = output.map_err(|error| Error::cannot_run("`rustc`", error))?;
    let sysroot = String::from_utf8_lossy(&output.stdout);
    let library = output.status.success().then(|| in_tree(Path::new(sysroot.trim_end())));
    library.flatten().ok_or_else(|| Error::NotFound("the Rust toolchain has no libLLVM".into()))
}

fn system_libraries() -> BTreeMap<u32, PathBuf> {
    let mut found = BTreeMap::new();
    let folders = LIBRARY_FOLDERS.iter().filter_map(|pattern| glob::glob(pattern).ok());
    for path in folders.flatten().flatten().flat_map(|folder| libraries_in(&folder)) {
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
        system_libraries().remove(&release)
    })
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let is_library = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (name.starts_with("libLLVM.") || name.starts_with("libLLVM-"))
            && (name.contains(".so") || name.ends_with(".dylib"))
            && path.metadata().is_ok_and(|file| file.len() >= SMALLEST_LIBRARY)
    };
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut libraries: Vec<_> = paths.filter(is_library).flat_map(|p| p.canonicalize()).collect();
    libraries.sort();
    libraries
}

fn find_opt(library: &Path, release: u32, selector: &str) -> Option<String> {
    let numbered = format!("opt-{release}");
    let search_path = env::var_os("PATH").unwrap_or_default();
    if selector == release.to_string()
        && env::split_paths(&search_path).any(|folder| folder.join(&numbered).is_file())
    {
        return Some(numbered);
    }
    let beside = library.parent()?.parent()?.join("bin/opt");
    beside.is_file().then(|| beside.display().to_string())
}
