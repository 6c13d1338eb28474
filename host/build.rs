//! Fingerprints the sources. Indexes and precompiled codecs carry the fingerprint, so that no
//! build ever loads what another one derived. Also lists the files that are embedded by folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["host/src", "plugins/prebuilt", "wit"] {
        println!("cargo::rerun-if-changed={input}");
        files_below(Path::new(input))?
            .iter()
            .try_for_each(|file| fs::read(file).map(|bytes| bytes.hash(&mut hasher)))?;
    }
    embed("host/scenarios", "scenarios.rs")?;
    if loader_reads_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    println!("cargo::rustc-env=STYLE_BUILD={:016x}", hasher.finish());
    Ok(())
}

/// Relocating the binary is the largest part of a hook call, and packing makes it cheaper.
fn loader_reads_packed_relocations() -> bool {
    let is_native = env::var("HOST") == env::var("TARGET");
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output();
    let version = answer
        .map(|answer| String::from_utf8_lossy(&answer.stdout).into_owned())
        .unwrap_or_default();
    let minor = version
        .trim()
        .strip_prefix("glibc 2.")
        .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    is_native && minor.is_some_and(|minor| minor >= 36)
}

/// Writes an expression: the path inside `folder` and the text of every file below it.
fn embed(folder: &str, name: &str) -> io::Result<()> {
    println!("cargo::rerun-if-changed={folder}");
    let root = std::path::absolute(folder)?;
    let row = |file: &PathBuf| {
        format!("({:?}, include_str!({file:?})),", file.strip_prefix(&root).unwrap_or(file))
    };
    let rows: String = files_below(&root)?.iter().map(row).collect();
    let out_dir = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out_dir).join(name), format!("&[{rows}]"))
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
