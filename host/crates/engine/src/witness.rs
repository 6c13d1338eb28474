//! What a reply depended on besides its payload. A trace keeps it, so that the event can be
//! replayed after the files and the transcript have moved on.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{AssistantText, CheckResult, CheckRun, Disk, FileKind};

/// As a [`Disk`] it has only what was seen, so by default it is empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordedInputs {
    /// What the codec found out, by topic.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    facts: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<SeenWords>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<SeenCheck>,
    /// With their text, if that was read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, Option<String>>,
    /// With the names that were listed; a directory's ends in a slash.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    directories: BTreeMap<String, BTreeSet<String>>,
    /// Paths that lead through a symlink.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    links: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct SeenWords {
    text: Option<String>,
    thinking: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct SeenCheck {
    command: String,
    file: Option<String>,
    succeeded: bool,
    output: String,
}

impl RecordedInputs {
    pub fn fact(&self, topic: &str) -> Option<String> {
        self.facts.get(topic).cloned()
    }

    /// `None` if no rule asked for them.
    pub fn assistant_text(&self) -> Option<AssistantText> {
        self.words.clone().map(|SeenWords { text, thinking }| AssistantText { text, thinking })
    }

    pub fn check(&self, run: &CheckRun) -> Option<CheckResult> {
        let is_it =
            |seen: &&SeenCheck| seen.command == run.check.command && seen.file == run.file.map(key);
        let SeenCheck { succeeded, output, .. } = self.checks.iter().find(is_it)?.clone();
        Some(CheckResult::Finished { succeeded, output })
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into()
}

impl Disk for RecordedInputs {
    fn find(&self, path: &Path) -> FileKind {
        match key(path) {
            path if self.directories.contains_key(&path) => FileKind::Directory,
            path if self.files.contains_key(&path) => FileKind::File,
            _ => FileKind::Nothing,
        }
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.links
            .get(&key(path))
            .map_or_else(|| super::normalize_path(Path::new("/"), path), PathBuf::from)
    }

    fn read(&self, path: &Path) -> Option<String> {
        self.files.get(&key(path))?.clone()
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let names = self.directories.get(&key(directory)).into_iter().flatten().take(most);
        let described = names.map(|name| match name.strip_suffix('/') {
            Some(name) => (name.into(), FileKind::Directory),
            None => (name.clone(), FileKind::File),
        });
        let mut names: Vec<_> = described.collect();
        names.sort();
        names
    }
}

/// A disk that takes notes.
pub struct RecordingDisk<D> {
    disk: D,
    seen: RefCell<RecordedInputs>,
}

impl<D: Disk> RecordingDisk<D> {
    pub fn new(disk: D) -> Self {
        Self { disk, seen: RefCell::default() }
    }

    pub fn record_fact(&self, topic: &str, value: Option<&str>) {
        self.seen.borrow_mut().facts.extend(value.map(|value| (topic.into(), value.into())));
    }

    pub fn record_assistant_text(&self, words: &AssistantText) {
        let AssistantText { text, thinking } = words.clone();
        self.seen.borrow_mut().words = Some(SeenWords { text, thinking });
    }

    pub fn record_check(&self, run: &CheckRun, result: &CheckResult) {
        if let CheckResult::Finished { succeeded, output } = result {
            self.seen.borrow_mut().checks.push(SeenCheck {
                command: run.check.command.clone(),
                file: run.file.map(key),
                succeeded: *succeeded,
                output: output.clone(),
            });
        }
    }

    pub fn take(&self) -> RecordedInputs {
        self.seen.take()
    }
}

impl<D: Disk> Disk for RecordingDisk<D> {
    fn find(&self, path: &Path) -> FileKind {
        let found = self.disk.find(path);
        let mut seen = self.seen.borrow_mut();
        match found {
            FileKind::File => _ = seen.files.entry(key(path)).or_default(),
            FileKind::Directory => _ = seen.directories.entry(key(path)).or_default(),
            FileKind::Nothing => {}
        }
        found
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let real = self.disk.real_path(path);
        if real != super::normalize_path(Path::new("/"), path) {
            self.seen.borrow_mut().links.insert(key(path), key(&real));
        }
        real
    }

    fn read(&self, path: &Path) -> Option<String> {
        let text = self.disk.read(path)?;
        self.seen.borrow_mut().files.insert(key(path), Some(text.clone()));
        Some(text)
    }

    fn is_too_large(&self, path: &Path) -> bool {
        self.disk.is_too_large(path)
    }

    fn list(&self, directory: &Path, most: usize) -> Vec<(String, FileKind)> {
        let names = self.disk.list(directory, most);
        if !names.is_empty() {
            let marked = names.iter().map(|(name, found)| match found {
                FileKind::Directory => format!("{name}/"),
                _ => name.clone(),
            });
            self.seen.borrow_mut().directories.entry(key(directory)).or_default().extend(marked);
        }
        names
    }
}
