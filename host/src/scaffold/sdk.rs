//! The contract and the SDKs, which a project gets a copy of so that it needs no registry of ours.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use style_text::diagnostic::Diagnostic;

use super::project::Language;
use crate::errors::cannot;

/// Files by their paths in a folder.
pub(super) type EmbeddedFiles = &'static [(&'static str, &'static str)];

macro_rules! embed {
    ($folder:literal: $($path:literal)+) => {
        &[$(($path, include_str!(concat!("../../../", $folder, "/", $path)))),+]
    };
}

const WIT: EmbeddedFiles = embed!("wit": "codec.wit" "plugin.wit" "types.wit");

// Cargo packages no folder that has a `Cargo.toml`, so these come through symlinks to `sdk/rust`.
const RUST_MANIFEST: EmbeddedFiles =
    &[("Cargo.toml", include_str!("../../../sdk/templates/rust/sdk/manifest.toml"))];
const RUST: EmbeddedFiles = embed!("sdk/templates/rust/sdk/src":
    "bindings.rs" "clock.rs" "codec.rs" "event.rs" "files.rs" "hook.rs" "lib.rs" "log.rs" "payload.rs"
    "payload/skim.rs" "predicate.rs" "state.rs");

const PYTHON: EmbeddedFiles = embed!("sdk/python/style_sdk":
    "__init__.py" "_arguments.py" "_errors.py" "_reply.py" "_shape.py" "_text.py" "cases.py"
    "codec.py" "files.py" "hook.py" "predicate.py" "records.py" "state.py" "transcripts.py");

const JS: EmbeddedFiles = embed!("sdk/js":
    "boundary.js" "codec.js" "console.d.ts" "event.js" "files.js" "hook.js" "log.js" "predicate.js"
    "reply.js" "shape.js" "state.js" "text.js" "transcripts.js");

/// Writes whichever of the project's `wit` and `sdk` folders is absent.
pub(super) fn write_if_absent(project: &Path, language: Language) -> Result<(), Diagnostic> {
    let wit = project.join("wit");
    if !wit.exists() {
        create_files(&wit, WIT)?;
    }
    let sdk = project.join(format!("sdk/{language}"));
    if sdk.exists() {
        return Ok(());
    }
    match language {
        Language::Rust => {
            create_files(&sdk, RUST_MANIFEST)?;
            create_files(&sdk.join("src"), RUST)
        }
        Language::Python => create_files(&sdk.join("style_sdk"), PYTHON),
        Language::Js => create_files(&sdk, JS),
    }
}

fn create_files(folder: &Path, files: EmbeddedFiles) -> Result<(), Diagnostic> {
    tracing::debug!(?folder, files = files.len(), "writing embedded files");
    files.iter().try_for_each(|(path, text)| create_file(&folder.join(path), text))
}

/// Fails if the file exists.
pub(super) fn create_file(path: &Path, text: &str) -> Result<(), Diagnostic> {
    create_with_parents(path, text).map_err(|error| cannot("write", path, &error))
}

fn create_with_parents(path: &Path, text: &str) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    File::create_new(path)?.write_all(text.as_bytes())
}
