//! Holds a codec to what its manifest declares, which is what the user was shown.

use std::iter;
use std::path::{Component, Path, PathBuf};

use memchr::memmem;
use serde_json::Value;
use style_engine::harness::{DeclaredAccess, DeclaredRun, Site};
use style_text::excerpt;

use crate::bindings::harness;
use crate::convert;

/// More would not be read before saying yes.
const MAX_ITEMS: usize = 64;

/// Why the access that a manifest declares cannot be shown to the user, or held to.
#[derive(Debug, thiserror::Error)]
pub enum ManifestError {
    #[error("it declares more than {MAX_ITEMS} paths, runs and variables")]
    TooManyItems,
    #[error("{} must start with `/`, `~/`, `./` or one of its variables, and have no `..`", excerpt(.0))]
    BadPath(String),
    #[error("its program must be a name on PATH, not {}", excerpt(.0))]
    ProgramIsPath(String),
}

impl ManifestError {
    /// The cause, without any text from the manifest.
    pub fn summary(&self) -> String {
        match self {
            Self::TooManyItems => self.to_string(),
            Self::BadPath(_) => "it declares a path that has an unknown start or climbs".into(),
            Self::ProgramIsPath(_) => "its program is not a name on PATH".into(),
        }
    }
}

pub(super) fn declared(manifest: &harness::Manifest) -> Result<DeclaredAccess, ManifestError> {
    let harness::Access { config, reads, runs, .. } = manifest.access.clone();
    let variables = manifest.variables.clone();
    if config.len() + reads.len() + runs.len() + variables.len() > MAX_ITEMS {
        return Err(ManifestError::TooManyItems);
    }
    for pattern in config.iter().chain(&reads) {
        if !has_known_start(pattern, &variables) || climbs(Path::new(pattern)) {
            return Err(ManifestError::BadPath(pattern.clone()));
        }
    }
    let program = &manifest.program;
    if program.contains('/') {
        return Err(ManifestError::ProgramIsPath(program.clone()));
    }
    let runs = runs.into_iter().map(|run| declared_run(program, run)).collect();
    Ok(DeclaredAccess { config, reads, variables, runs })
}

fn has_known_start(pattern: &str, variables: &[String]) -> bool {
    let start = pattern.split('/').next().unwrap_or_default();
    match start.strip_prefix('$') {
        Some(name) => variables.iter().any(|variable| variable == name),
        None => matches!(start, "" | "~" | ".") && !pattern.is_empty(),
    }
}

fn declared_run(program: &str, run: harness::DeclaredRun) -> DeclaredRun {
    let harness::DeclaredRun { args, topics, takes_input, purpose, .. } = run;
    DeclaredRun { program: program.into(), args, topics, takes_input, purpose }
}

pub(super) fn is_config(access: &DeclaredAccess, path: &Path, site: &Site) -> bool {
    let mut declared = access.config.iter().filter_map(|pattern| expand(pattern, site));
    declared.any(|start| path.strip_prefix(start).is_ok_and(|rest| !climbs(rest)))
}

/// `FOLDER/*` stands for each file in that folder.
pub(super) fn is_read(access: &DeclaredAccess, path: &Path, site: &Site) -> bool {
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
            let wanted = start.strip_prefix('$')?;
            let (_, value) =
                site.variables.iter().find(|(name, value)| name == wanted && !value.is_empty())?;
            convert::path(value.clone())
        }
    };
    Some(start.join(rest.trim_start_matches('/')).components().collect())
}

fn climbs(path: &Path) -> bool {
    path.components().any(|part| part == Component::ParentDir)
}

/// Whether the harness itself pointed at this transcript, or at one whose folder it is in. A codec
/// could otherwise have any file read by calling it the transcript.
pub(super) fn is_named_in(payload: &[u8], transcript: &Path) -> bool {
    if naming_paths(transcript)
        .any(|path| memmem::find(payload, path.to_string().as_bytes()).is_some())
    {
        return true;
    }
    // JSON has other ways to write a string.
    let Ok(json) = serde_json::from_slice(payload) else { return false };
    naming_paths(transcript).any(|path| contains(&json, &path))
}

/// The transcript's own path, and then `FOLDER.EXTENSION` for each of the three folders above it.
fn naming_paths(transcript: &Path) -> impl Iterator<Item = Value> {
    let extension = if climbs(transcript) { None } else { transcript.extension() };
    let folders = transcript.ancestors().skip(1).take(3);
    let parents = folders.filter_map(move |folder| Some(folder.with_added_extension(extension?)));
    iter::once(transcript.into()).chain(parents).map(|path| Value::from(path.to_string_lossy()))
}

fn contains(json: &Value, wanted: &Value) -> bool {
    match json {
        Value::Object(members) => members.values().any(|member| contains(member, wanted)),
        _ => json == wanted,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_starts_at_a_root_that_the_user_can_be_shown() {
        let variables = ["KNOWN".to_owned()];
        for pattern in ["/etc/a", "~/.a", "./a", "$KNOWN/a", "$KNOWN"] {
            assert!(has_known_start(pattern, &variables), "{pattern}");
        }
        for pattern in ["", "a/b", "$OTHER/a", "~other/a"] {
            assert!(!has_known_start(pattern, &variables), "{pattern}");
        }
    }

    #[test]
    fn declared_paths_cover_what_they_name_and_no_more() {
        let access = DeclaredAccess {
            config: vec!["~/.a".into(), "$DIR/b".into(), "$EMPTY/c".into()],
            reads: vec!["./notes/*".into(), "/etc/a".into()],
            variables: Vec::new(),
            runs: Vec::new(),
        };
        let variables = vec![("DIR".into(), "/dir/".into()), ("EMPTY".into(), String::new())];
        let site = Site { home: "/home".into(), project: Some("/project".into()), variables };
        for (path, config, read) in [
            ("/home/.a/deep/file", true, false),
            ("/dir/b", true, false),
            ("/home/.a/../.b", false, false),
            ("/home/.ab", false, false),
            ("/c", false, false),
            ("/project/notes/file", false, true),
            ("/etc/a", false, true),
            ("/project/notes/deep/file", false, false),
            ("/project/notes/..", false, false),
        ] {
            assert_eq!(is_config(&access, Path::new(path), &site), config, "{path}");
            assert_eq!(is_read(&access, Path::new(path), &site), read, "{path}");
        }
    }

    #[test]
    fn a_transcript_is_the_payloads_own_or_in_the_folder_of_that_name() {
        for payload in [r#"{"t": "/t/a.jsonl"}"#, r#"{"in": {"t": "\/t\/a.jsonl"}}"#] {
            for (path, is_named) in [
                ("/t/a.jsonl", true),
                ("/t/a/agents/b.jsonl", true),
                ("/t/b.jsonl", false),
                ("/t/a/b.txt", false),
                ("/t/a/../b.jsonl", false),
            ] {
                assert_eq!(is_named_in(payload.as_bytes(), Path::new(path)), is_named, "{path}");
            }
        }
    }
}
