//! What a reply depended on besides its payload. A recording keeps it, so that the event can be
//! replayed after the files and the transcript have moved on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::git::{Git, GitQuery};
use crate::{AssistantText, CheckResult, CheckRun, Disk, FileKind, WorldError, normalize_path};

/// As a [`Disk`] it has only what was recorded, so by default it is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedInputs {
    /// What the codec found out, by topic.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    facts: BTreeMap<String, String>,
    #[serde(rename = "words", skip_serializing_if = "Option::is_none")]
    assistant_text: Option<RecordedText>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<RecordedCheck>,
    /// With their text, if that was read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, Option<String>>,
    /// With the names that were listed; a directory's ends in a slash.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    directories: BTreeMap<String, BTreeSet<String>>,
    /// Paths that lead through a symlink.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    links: BTreeMap<String, String>,
    /// The sizes, digests and stamps of files, by that word and the path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    measures: BTreeMap<String, u64>,
    /// What git said, by the query and the directory.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    git: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RecordedText {
    text: Option<String>,
    thinking: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RecordedCheck {
    command: String,
    file: Option<String>,
    succeeded: bool,
    output: String,
}

impl RecordedInputs {
    pub fn fact(&self, topic: &str) -> Option<String> {
        self.facts.get(topic).cloned()
    }

    /// `None` if no rule asked for it.
    pub fn assistant_text(&self) -> Option<AssistantText> {
        let RecordedText { text, thinking } = self.assistant_text.clone()?;
        Some(AssistantText { text, thinking })
    }

    pub fn check(&self, run: &CheckRun) -> Option<CheckResult> {
        let (command, file) = (&run.check.command, run.file.map(key));
        let check =
            self.checks.iter().find(|check| check.command == *command && check.file == file)?;
        Some(CheckResult::Finished { succeeded: check.succeeded, output: check.output.clone() })
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into()
}

fn key_of(what: impl std::fmt::Debug, path: &Path) -> String {
    format!("{what:?} {}", path.display())
}

#[derive(Debug)]
enum Measure {
    Size,
    Digest,
    Stamp,
}

impl Git for RecordedInputs {
    fn ask(&self, dir: &Path, query: GitQuery) -> Result<Vec<String>, WorldError> {
        Ok(self.git.get(&key_of(query, dir)).cloned().unwrap_or_default())
    }
}

impl Disk for RecordedInputs {
    fn size(&self, path: &Path) -> Option<u64> {
        self.measures.get(&key_of(Measure::Size, path)).copied()
    }

    fn digest(&self, path: &Path) -> u64 {
        self.measures.get(&key_of(Measure::Digest, path)).copied().unwrap_or_default()
    }

    fn stamp(&self, path: &Path) -> u64 {
        self.measures.get(&key_of(Measure::Stamp, path)).copied().unwrap_or_default()
    }

    fn find(&self, path: &Path) -> FileKind {
        let path = key(path);
        if self.directories.contains_key(&path) {
            FileKind::Directory
        } else if self.files.contains_key(&path) {
            FileKind::File
        } else {
            FileKind::Nothing
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        match self.links.get(&key(path)) {
            Some(real) => real.into(),
            None => normalize_path(Path::new("/"), path),
        }
    }

    fn read(&self, path: &Path) -> Option<String> {
        self.files.get(&key(path))?.clone()
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let names = self.directories.get(&key(directory)).into_iter().flatten().take(most);
        let mut listing = Vec::from_iter(names.map(|name| match name.strip_suffix('/') {
            Some(name) => (name.into(), FileKind::Directory),
            None => (name.clone(), FileKind::File),
        }));
        listing.sort();
        listing
    }
}

/// A disk that keeps a copy of all that it is asked, and of the other inputs that it is told of.
pub struct RecordingDisk<D> {
    disk: D,
    /// `None` while it is off.
    recorded: Option<RefCell<RecordedInputs>>,
}

impl<D: Disk> RecordingDisk<D> {
    pub fn new(disk: D) -> Self {
        Self { disk, recorded: Some(RefCell::default()) }
    }

    /// For a call that is not being recorded: it answers as `disk` does, and copies nothing.
    pub fn off(disk: D) -> Self {
        Self { disk, recorded: None }
    }

    pub fn record_fact(&self, topic: &str, value: Option<&str>) {
        let Some(value) = value else { return };
        self.record(|inputs| _ = inputs.facts.insert(topic.into(), value.into()));
    }

    pub fn record_assistant_text(&self, written: &AssistantText) {
        self.record(|inputs| {
            let AssistantText { text, thinking } = written.clone();
            inputs.assistant_text = Some(RecordedText { text, thinking });
        });
    }

    pub fn record_check(&self, run: &CheckRun, result: &CheckResult) {
        let CheckResult::Finished { succeeded, output } = result else { return };
        self.record(|inputs| {
            inputs.checks.push(RecordedCheck {
                command: run.check.command.clone(),
                file: run.file.map(key),
                succeeded: *succeeded,
                output: output.clone(),
            });
        });
    }

    pub fn record_git(&self, dir: &Path, query: GitQuery, answer: &[String]) {
        if !answer.is_empty() {
            self.record(|inputs| _ = inputs.git.insert(key_of(query, dir), answer.into()));
        }
    }

    fn record_measure(&self, measure: Measure, path: &Path, value: u64) -> u64 {
        self.record(|inputs| _ = inputs.measures.insert(key_of(measure, path), value));
        value
    }

    pub fn take(&self) -> RecordedInputs {
        self.recorded.as_ref().map(RefCell::take).unwrap_or_default()
    }

    fn record(&self, add: impl FnOnce(&mut RecordedInputs)) {
        if let Some(recorded) = &self.recorded {
            add(&mut recorded.borrow_mut());
        }
    }
}

impl<D: Disk> Disk for RecordingDisk<D> {
    fn size(&self, path: &Path) -> Option<u64> {
        Some(self.record_measure(Measure::Size, path, self.disk.size(path)?))
    }

    fn digest(&self, path: &Path) -> u64 {
        self.record_measure(Measure::Digest, path, self.disk.digest(path))
    }

    fn stamp(&self, path: &Path) -> u64 {
        self.record_measure(Measure::Stamp, path, self.disk.stamp(path))
    }

    fn find(&self, path: &Path) -> FileKind {
        let kind = self.disk.find(path);
        self.record(|inputs| match kind {
            FileKind::File => _ = inputs.files.entry(key(path)).or_default(),
            FileKind::Directory => _ = inputs.directories.entry(key(path)).or_default(),
            FileKind::Nothing => {}
        });
        kind
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let real = self.disk.real_path(path);
        self.record(|inputs| {
            if real != normalize_path(Path::new("/"), path) {
                inputs.links.insert(key(path), key(&real));
            }
        });
        real
    }

    fn read(&self, path: &Path) -> Option<String> {
        let text = self.disk.read(path)?;
        self.record(|inputs| _ = inputs.files.insert(key(path), Some(text.clone())));
        Some(text)
    }

    fn is_too_large(&self, path: &Path) -> bool {
        self.disk.is_too_large(path)
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let listing = self.disk.list(directory, most);
        if listing.is_empty() {
            return listing;
        }
        self.record(|inputs| {
            let names = listing.iter().map(|(name, kind)| match kind {
                FileKind::Directory => format!("{name}/"),
                FileKind::File | FileKind::Nothing => name.clone(),
            });
            inputs.directories.entry(key(directory)).or_default().extend(names);
        });
        listing
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn stored() -> serde_json::Value {
        json!({
            "facts": {"model": "m"},
            "words": {"text": "t", "thinking": null},
            "files": {"/d/a": "text"},
            "directories": {"/d": ["a", "e/"]},
            "links": {"/l": "/d"},
        })
    }

    fn ask_everything(recording: &RecordingDisk<RecordedInputs>) {
        assert_eq!(recording.find(Path::new("/d/a")), FileKind::File);
        assert_eq!(recording.read(Path::new("/d/a")).as_deref(), Some("text"));
        assert_eq!(recording.real_path(Path::new("/l")), Path::new("/d"));
        let listing = [("a".into(), FileKind::File), ("e".into(), FileKind::Directory)];
        assert_eq!(recording.list(Path::new("/d"), 10), listing);
        recording.record_fact("model", Some("m"));
        recording.record_assistant_text(&AssistantText { text: Some("t".into()), thinking: None });
    }

    #[test]
    fn a_recording_holds_what_was_asked() {
        let recording = RecordingDisk::new(serde_json::from_value(stored()).unwrap());
        ask_everything(&recording);
        assert_eq!(json!(recording.take()), stored());
    }

    #[test]
    fn one_that_is_off_gives_the_same_answers_and_keeps_nothing() {
        let recording = RecordingDisk::off(serde_json::from_value(stored()).unwrap());
        ask_everything(&recording);
        assert!(recording.take().is_empty());
    }
}
