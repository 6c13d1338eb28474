//! Fingerprints the sources. Indexes and precompiled codecs carry the fingerprint, so that no
//! build ever loads what another one derived.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["host/src", "plugins/prebuilt", "wit"] {
        println!("cargo::rerun-if-changed={input}");
        absorb(Path::new(input), &mut hasher)?;
    }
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

fn absorb(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let children = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut children = children.collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| absorb(child, hasher))
}
