//! Holds a codec to what its manifest declares, which is what the user was shown.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use memchr::memmem;
use serde_json::Value;
use style_engine::harness::{DeclaredAccess, DeclaredRun, Site};
use style_text::excerpt;

use crate::bindings::harness;
use crate::convert;

/// More would not be read before saying yes.
const MAX_ITEMS: usize = 64;

pub(crate) fn declared(manifest: &harness::Manifest) -> Result<DeclaredAccess> {
    let harness::Access { config, reads, runs, .. } = manifest.access.clone();
    let variables = manifest.variables.clone();
    let count = config.len() + reads.len() + runs.len() + variables.len();
    ensure!(count <= MAX_ITEMS, "it declares more than {MAX_ITEMS} paths, runs and variables");
    for path in config.iter().chain(&reads) {
        let start = path.split('/').next().unwrap_or_default();
        let has_start = match start.strip_prefix('$') {
            Some(name) => variables.iter().any(|variable| variable == name),
            None => matches!(start, "" | "~" | ".") && !path.is_empty(),
        };
        ensure!(
            has_start && !climbs(Path::new(path)),
            "{} must start with `/`, `~/`, `./` or one of its variables, and have no `..`",
            excerpt(path)
        );
    }
    let program = &manifest.program;
    ensure!(!program.contains('/'), "its program must be a name on PATH, not {}", excerpt(program));
    let run = |harness::DeclaredRun { args, topics, takes_input, purpose, .. }| DeclaredRun {
        program: program.clone(),
        args,
        topics,
        takes_input,
        purpose,
    };
    Ok(DeclaredAccess { config, reads, variables, runs: runs.into_iter().map(run).collect() })
}

pub(crate) fn is_config(access: &DeclaredAccess, path: &Path, site: &Site) -> bool {
    let mut declared = access.config.iter().filter_map(|pattern| expand(pattern, site));
    declared.any(|start| path.strip_prefix(start).is_ok_and(|rest| !climbs(rest)))
}

/// `FOLDER/*` stands for each file in that folder.
pub(crate) fn is_read(access: &DeclaredAccess, path: &Path, site: &Site) -> bool {
    let any_in_folder = path.with_file_name("*");
    let mut declared = access.reads.iter().filter_map(|pattern| expand(pattern, site));
    declared.any(|file| file == path || (file == any_in_folder && !climbs(path)))
}

fn expand(pattern: &str, site: &Site) -> Option<PathBuf> {
    let (start, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let start = match start {
        "" => "/".into(),
        "~" => site.home.clone(),
        "." => site.project.clone()?,
        _ => {
            let is_it = |(name, value): &&(String, String)| {
                start.get(1..) == Some(name) && !value.is_empty()
            };
            convert::path(site.variables.iter().find(is_it)?.1.clone())
        }
    };
    Some(start.join(rest.trim_start_matches('/')).components().collect())
}

fn climbs(path: &Path) -> bool {
    path.components().any(|part| part == Component::ParentDir)
}

/// Whether the harness itself pointed at this transcript, or at one whose folder it is in. A codec
/// could otherwise have any file read by calling it the transcript.
pub(crate) fn is_named_in(payload: &[u8], transcript: &Path) -> bool {
    let extension = transcript.extension().filter(|_| !climbs(transcript));
    let namesake = |folder: &Path| Some(folder.with_added_extension(extension?));
    let vouchers = || {
        let namesakes = transcript.ancestors().skip(1).take(3).filter_map(namesake);
        [transcript.into()]
            .into_iter()
            .chain(namesakes)
            .map(|path| Value::from(path.to_string_lossy()))
    };
    vouchers().any(|path| memmem::find(payload, path.to_string().as_bytes()).is_some())
        // JSON has other ways to write a string.
        || serde_json::from_slice(payload).is_ok_and(|json| vouchers().any(|path| holds(&json, &path)))
}

fn holds(json: &Value, wanted: &Value) -> bool {
    match json {
        Value::Object(members) => members.values().any(|member| holds(member, wanted)),
        _ => json == wanted,
    }
}
