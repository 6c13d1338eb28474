//! Fingerprints the sources. Indexes and caches carry the fingerprint, so that no
//! build ever loads what another one derived. Also lists the files that are embedded by folder.

#![expect(clippy::print_stdout, reason = "that is how a build script talks to Cargo")]

mod link;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["Cargo.lock", "host/src", "host/crates"] {
        // A package holds no other crate, but its lock names their exact versions.
        if !Path::new(input).exists() {
            continue;
        }
        println!("cargo::rerun-if-changed={input}");
        files_below(Path::new(input))?
            .iter()
            .try_for_each(|file| fs::read(file).map(|bytes| bytes.hash(&mut hasher)))?;
    }
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?);
    embed("fixtures/scenarios", &out_dir.join("scenarios.rs"))?;
    for flag in link::flags(&out_dir)? {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
    println!("cargo::rustc-env=STYLE_BUILD={:016x}", hasher.finish());
    Ok(())
}

/// Writes an expression: the path inside `folder` and the text of every file below it.
fn embed(folder: &str, out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    // No absolute path is written, since Cargo keeps this output when the sources move.
    let row = |file: &PathBuf| {
        let name = file.strip_prefix(folder).unwrap_or(file);
        format!(r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?}))),"#)
    };
    let rows: String = files_below(Path::new(folder))?.iter().map(row).collect();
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
