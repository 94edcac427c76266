//! Lists the tests in `regressions/`, so that an installed misfold knows the bugs that they show.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=regressions");
    let mut rows = Vec::new();
    for entry in fs::read_dir("regressions")? {
        let path = entry?.path();
        if let Some(name) = path.file_stem().filter(|_| path.extension() == Some("ll".as_ref())) {
            rows.push(format!("({name:?}, {:?}),", fs::read_to_string(&path)?));
        }
    }
    rows.sort();
    let folder = env::var_os("OUT_DIR").expect("cargo names the folder");
    fs::write(Path::new(&folder).join("regressions.rs"), format!("&[{}]", rows.concat()))
}
