//! The contract and the SDKs, which a project gets a copy of so that it needs no registry of ours.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::Language;

/// Files by their paths in a folder.
pub(super) type Files = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($folder:literal: $($path:literal)+) => {
        &[$(($path, include_str!(concat!("../../../", $folder, "/", $path)))),+]
    };
}

const WIT: Files = embed!("wit": "codec.wit" "plugin.wit" "types.wit");

// Cargo packages no folder that has a `Cargo.toml`, so these come through symlinks to `sdk/rust`.
const RUST_MANIFEST: Files =
    &[("Cargo.toml", include_str!("../../../sdk/templates/rust/sdk/manifest.toml"))];
const RUST: Files = embed!("sdk/templates/rust/sdk/src":
    "bindings.rs" "codec.rs" "event.rs" "files.rs" "hook.rs" "lib.rs" "log.rs" "payload.rs"
    "payload/skim.rs" "predicate.rs" "state.rs");

const PYTHON: Files = embed!("sdk/python/style_sdk":
    "__init__.py" "_arguments.py" "_errors.py" "_reply.py" "_shape.py" "_text.py" "cases.py"
    "codec.py" "files.py" "hook.py" "predicate.py" "records.py" "state.py" "transcripts.py");

const JS: Files = embed!("sdk/js":
    "boundary.js" "codec.js" "console.d.ts" "event.js" "files.js" "hook.js" "log.js" "predicate.js"
    "reply.js" "shape.js" "state.js" "text.js" "transcripts.js");

/// Writes whichever of the project's `wit` and `sdk` folders is absent.
pub(super) fn supply(project: &Path, language: Language) -> Result<()> {
    let parts: &[(&str, Files)] = match language {
        Language::Rust => &[("", RUST_MANIFEST), ("src", RUST)],
        Language::Python => &[("style_sdk", PYTHON)],
        Language::Js => &[("", JS)],
    };
    let (wit, sdk) = (project.join("wit"), project.join(format!("sdk/{language}")));
    if !wit.exists() {
        create_all(&wit, WIT)?;
    }
    if !sdk.exists() {
        parts.iter().try_for_each(|(folder, files)| create_all(&sdk.join(folder), files))?;
    }
    Ok(())
}

fn create_all(folder: &Path, files: Files) -> Result<()> {
    files.iter().try_for_each(|(path, text)| create(&folder.join(path), text))
}

/// Fails if the file exists.
pub(super) fn create(path: &Path, text: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| File::create_new(path)?.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}
