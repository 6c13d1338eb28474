//! Digests the bundled components, whose precompiled files are named by it.

use std::hash::{DefaultHasher, Hasher};
use std::{fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=prebuilt");
    let mut files = Vec::new();
    for entry in fs::read_dir("prebuilt")? {
        files.push(entry?.path());
    }
    files.sort();
    let mut hasher = DefaultHasher::new();
    for file in files {
        hasher.write(&fs::read(file)?);
    }
    println!("cargo::rustc-env=BUNDLED_DIGEST={:016x}", hasher.finish());
    Ok(())
}
