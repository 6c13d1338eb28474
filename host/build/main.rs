//! Fingerprints the sources. Indexes and caches carry the fingerprint, so that no
//! build ever loads what another one derived. Also lists the files that are embedded by folder.

#![expect(clippy::print_stdout, reason = "that is how a build script talks to Cargo")]

mod link;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rustc-env=STYLE_BUILD={:016x}", fingerprint()?);
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    embed("fixtures/scenarios", &out_dir.join("scenarios.rs"))?;
    for flag in link::flags(&out_dir)? {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    Ok(())
}

fn fingerprint() -> io::Result<u64> {
    let mut hasher = DefaultHasher::new();
    for input in ["Cargo.lock", "host/src", "host/crates"] {
        // A package holds no other crate, but its lock names their exact versions.
        if !Path::new(input).exists() {
            continue;
        }
        println!("cargo::rerun-if-changed={input}");
        for file in files_below(Path::new(input))? {
            fs::read(file)?.hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}

/// Writes an expression: the path inside `folder` and the text of every file below it.
fn embed(folder: &str, out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let mut rows = String::new();
    for file in files_below(Path::new(folder))? {
        let name = file.strip_prefix(folder).unwrap_or(&file);
        // No absolute path is written, since Cargo keeps this output when the sources move.
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?})"#);
        rows += &format!("({name:?}, include_str!({path})),");
    }
    fs::write(out, format!("&[{rows}]"))
}

fn files_below(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for child in fs::read_dir(path)? {
        files.extend(files_below(&child?.path())?);
    }
    files.sort();
    Ok(files)
}
