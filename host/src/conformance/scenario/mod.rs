//! A scenario is a directory: a package, events, and the replies to expect.

mod steps;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

pub(super) use steps::{ExpectedReplies, ScenarioStep};
use style_engine::plugin::Binary;
use style_package::{Files, Package, Settings};
use style_sys::disk;
use style_text::diagnostic::{Code, Diagnostic, SourceFile};
use style_text::{decode_text, error_chain};
use style_wasm::Registry;

use super::golden;
use super::golden::GoldenReply;
use crate::errors::{cannot, failed_because, failed_with};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));
const PACKAGE: &str = "STYLE.yaml";
const EVENTS: &str = "events.yaml";
/// What a scenario's package calls the predicate or hook under test.
const UNDER_TEST: &str = "plugin.wasm";
const MAX_BYTES: u64 = 128 << 20;

pub(crate) struct KitOptions<'a> {
    /// A scenario, or a directory of them.
    pub fixtures: Option<&'a Path>,
    /// Whether the replies are written to `fixtures` as the golden ones.
    pub bless: bool,
    /// The `with` of a predicate, as JSON.
    pub arguments: Option<&'a str>,
}

pub(super) struct Scenario {
    pub name: String,
    /// Where its golden replies would be written.
    dir: PathBuf,
    files: BTreeMap<String, Vec<u8>>,
}

impl Scenario {
    /// The user's files are laid over those of a built-in scenario of the same name.
    pub(super) fn built_in_and_given(options: &KitOptions) -> Result<Vec<Self>, Diagnostic> {
        let mut scenarios = ScenarioSet::default();
        // Blessing one scenario leaves no place for the replies of others.
        if !(options.bless && options.fixtures.is_some_and(is_one_scenario)) {
            let root = options.fixtures.unwrap_or(Path::new(""));
            for (path, text) in BUILT_IN {
                scenarios.add_below(root, path, text.as_bytes().into());
            }
        }
        scenarios.add_given(options)?;
        scenarios.into_checked()
    }

    pub(super) fn given(options: &KitOptions) -> Result<Vec<Self>, Diagnostic> {
        let mut scenarios = ScenarioSet::default();
        scenarios.add_given(options)?;
        scenarios.into_checked()
    }

    fn missing_part(&self) -> Option<&'static str> {
        if !self.files.contains_key(PACKAGE) {
            Some(PACKAGE)
        } else if !self.files.contains_key(EVENTS) && self.traces().next().is_none() {
            Some("events.yaml and no traces/*.jsonl")
        } else {
            None
        }
    }

    pub(super) fn package(
        &self,
        plugin: Option<&Binary>,
        registry: &Registry,
    ) -> Result<Package, Diagnostic> {
        let copy = tempfile::tempdir()
            .map_err(|error| failed_because("cannot make a temporary directory", &error))?;
        let files = self.files.iter().map(|(path, bytes)| (path.as_str(), &bytes[..]));
        for (path, bytes) in files.chain(plugin.map(|plugin| (UNDER_TEST, &plugin.bytes[..]))) {
            let path = copy.path().join(path);
            create_parent(&path)?;
            fs::write(&path, bytes)?;
        }
        let files = Files::open(copy.path())?.shown_as(&self.dir);
        let (package, diagnostics) = style_package::load(files, &Settings::new(), registry);
        package.ok_or_else(|| steps::first_error(diagnostics))
    }

    pub(super) fn steps(&self) -> Result<Vec<ScenarioStep>, Diagnostic> {
        match self.text(EVENTS)? {
            Some(file) => steps::parse(&Arc::new(file)),
            None => Ok(Vec::new()),
        }
    }

    /// Each trace's path and bytes.
    pub(super) fn traces(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.files
            .iter()
            .filter(|(path, _)| path.starts_with("traces/") && path.ends_with(".jsonl"))
    }

    pub(super) fn golden(&self, harness: &str) -> Result<Option<Vec<GoldenReply>>, Diagnostic> {
        let Some(file) = self.text(&golden_path(harness))? else {
            return Ok(None);
        };
        match golden::parse(&file.text) {
            Ok(replies) => Ok(Some(replies)),
            Err(error) => Err(unreadable(&file.path, &error_chain(&error))),
        }
    }

    /// Writes the replies as the golden ones.
    pub(super) fn bless(&self, harness: &str, replies: &[GoldenReply]) -> Result<(), Diagnostic> {
        let path = self.dir.join(golden_path(harness));
        let text = golden::render(replies).map_err(failed_with)?;
        create_parent(&path).map_err(|error| cannot("write", &path, &error))?;
        disk::replace(&path, text.as_bytes(), 0o666).map_err(|error| cannot("write", &path, &error))
    }

    fn text(&self, name: &str) -> Result<Option<SourceFile>, Diagnostic> {
        let Some(bytes) = self.files.get(name) else {
            return Ok(None);
        };
        let path = self.dir.join(name).to_string_lossy().into_owned();
        let text = decode_text(bytes).map_err(|error| unreadable(&path, &error.to_string()))?;
        Ok(Some(SourceFile { path, text }))
    }
}

/// Scenarios by name, while their files are gathered.
#[derive(Default)]
struct ScenarioSet(BTreeMap<String, Scenario>);

impl ScenarioSet {
    fn add_given(&mut self, options: &KitOptions) -> Result<(), Diagnostic> {
        let Some(root) = options.fixtures else {
            return Ok(());
        };
        let files = files_below(root)?;
        // To be blessed, a directory need not hold anything yet.
        if !options.bless && !files.iter().any(|(path, _)| path == PACKAGE || path.contains('/')) {
            let message = format!("{} holds no scenario", root.display());
            return Err(Diagnostic::error(Code::FileNotFound, message)
                .help(format!("a scenario is a directory with {PACKAGE} and {EVENTS}")));
        }
        let is_one_scenario = is_one_scenario(root);
        for (path, bytes) in files {
            if is_one_scenario {
                self.add(&root.to_string_lossy(), root, &path, bytes);
            } else {
                self.add_below(root, &path, bytes);
            }
        }
        Ok(())
    }

    /// The first folder of `path` names the scenario.
    fn add_below(&mut self, root: &Path, path: &str, bytes: Vec<u8>) {
        if let Some((name, path)) = path.split_once('/') {
            self.add(name, &root.join(name), path, bytes);
        }
    }

    fn add(&mut self, name: &str, dir: &Path, path: &str, bytes: Vec<u8>) {
        let empty = Scenario { name: name.into(), dir: dir.into(), files: BTreeMap::new() };
        self.0.entry(name.into()).or_insert(empty).files.insert(path.into(), bytes);
    }

    fn into_checked(self) -> Result<Vec<Scenario>, Diagnostic> {
        for scenario in self.0.values() {
            if let Some(part) = scenario.missing_part() {
                let message = format!("the scenario {} has no {part}", scenario.dir.display());
                return Err(Diagnostic::error(Code::InvalidScenario, message));
            }
        }
        tracing::debug!(scenarios = self.0.len(), "gathered the scenarios");
        Ok(self.0.into_values().collect())
    }
}

fn is_one_scenario(dir: &Path) -> bool {
    dir.join(PACKAGE).exists()
}

/// By relative path, without hidden files.
fn files_below(root: &Path) -> Result<Vec<(String, Vec<u8>)>, Diagnostic> {
    let mut files = Vec::new();
    if !root.is_dir() {
        return Ok(files);
    }
    let mut total_bytes = 0;
    for entry in ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).build() {
        let file = entry.map_err(failed_with)?.into_path();
        if !file.is_file() {
            continue;
        }
        total_bytes += fs::metadata(&file)?.len();
        if total_bytes > MAX_BYTES {
            let message = format!("{} holds more than {} MiB", root.display(), MAX_BYTES >> 20);
            return Err(Diagnostic::error(Code::FileTooLarge, message));
        }
        let path = file.strip_prefix(root).map_err(failed_with)?.to_string_lossy().into_owned();
        let bytes = fs::read(&file).map_err(|error| unreadable(&path, &error.to_string()))?;
        files.push((path, bytes));
    }
    Ok(files)
}

fn create_parent(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(parent) => fs::create_dir_all(parent),
        None => Ok(()),
    }
}

fn golden_path(harness: &str) -> String {
    format!("replies/{harness}.jsonl")
}

fn unreadable(path: &str, why: &str) -> Diagnostic {
    Diagnostic::error(Code::InvalidScenario, format!("cannot read {path}: {why}"))
}
