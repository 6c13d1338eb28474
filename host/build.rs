//! Fingerprints the sources. Indexes and precompiled codecs carry the fingerprint, so that no
//! build ever loads what another one derived.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in ["host/src", "plugins/prebuilt", "wit"] {
        println!("cargo::rerun-if-changed={input}");
        absorb(Path::new(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=STYLE_BUILD={:016x}", hasher.finish());
    Ok(())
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
