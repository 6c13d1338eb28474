//! A scenario is a directory: a package, events, and the replies to expect.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use style_engine::Decision;
use style_engine::plugin::Binary;
use style_package::yaml::{Node, Value};
use style_package::{Files, Package, Report, Settings, TestCase, yaml};
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic, SourceFile};
use style_wasm::Registry;

use super::golden::Golden;
use super::{Options, golden};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));
const PACKAGE: &str = "STYLE.yaml";
const EVENTS: &str = "events.yaml";
/// What a scenario's package calls the predicate or hook under test.
const UNDER_TEST: &str = "plugin.wasm";
const INVALID: Code = Code::InvalidScenario;
const MAX_BYTES: u64 = 128 << 20;

pub(super) struct Scenario {
    pub name: String,
    /// Where its golden replies would be written.
    dir: PathBuf,
    files: BTreeMap<String, Vec<u8>>,
}

pub(super) struct Step {
    pub case: TestCase,
    pub expect: Expect,
}

#[derive(Default)]
pub(super) struct Expect {
    pub decision: Option<Decision>,
    /// Texts that some reply to the case must carry, and that none may.
    pub says: Vec<String>,
    pub omits: Vec<String>,
}

impl Scenario {
    /// The user's files are laid over those of a built-in scenario of the same name.
    pub(super) fn all(with_built_in: bool, options: &Options) -> Result<Vec<Self>> {
        let root = options.fixtures.unwrap_or(Path::new(""));
        let is_single = options.fixtures.is_some() && root.join(PACKAGE).exists();
        let mut all: BTreeMap<String, Self> = BTreeMap::new();
        let mut put = |name: &str, dir: PathBuf, path: &str, bytes: Vec<u8>| {
            let new = || Self { name: name.into(), dir, files: BTreeMap::new() };
            all.entry(name.into()).or_insert_with(new).files.insert(path.into(), bytes);
        };
        // Blessing one scenario leaves no place for the replies of others.
        let built_in = BUILT_IN.iter().filter(|_| with_built_in && !(is_single && options.bless));
        for (path, text) in built_in {
            if let Some((name, path)) = path.split_once('/') {
                put(name, root.join(name), path, text.as_bytes().into());
            }
        }
        let given = options.fixtures.map(|root| files_below(root, options.bless)).transpose()?;
        for (path, bytes) in given.into_iter().flatten() {
            match path.split_once('/') {
                _ if is_single => put(&root.to_string_lossy(), root.into(), &path, bytes),
                Some((name, path)) => put(name, root.join(name), path, bytes),
                None => {}
            }
        }
        let all = Vec::from_iter(all.into_values());
        all.iter().try_for_each(Self::check_parts)?;
        Ok(all)
    }

    fn check_parts(&self) -> Result<(), Diagnostic> {
        let lack = match (self.files.contains_key(PACKAGE), self.files.contains_key(EVENTS)) {
            (false, _) => PACKAGE,
            (_, false) if self.traces().next().is_none() => "events.yaml and no traces/*.jsonl",
            _ => return Ok(()),
        };
        Err(Diagnostic::error(
            INVALID,
            format!("the scenario {} has no {lack}", self.dir.display()),
        ))
    }

    pub(super) fn package(&self, plugin: Option<&Binary>, registry: &Registry) -> Result<Package> {
        let copy = tempfile::tempdir().context("cannot make a temporary directory")?;
        let files = self.files.iter().map(|(path, bytes)| (path.as_str(), &bytes[..]));
        for (path, bytes) in files.chain(plugin.map(|plugin| (UNDER_TEST, &plugin.bytes[..]))) {
            let path = copy.path().join(path);
            path.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(&path, bytes))?;
        }
        let files = Files::open(copy.path())?.shown_as(&self.dir);
        let (package, diagnostics) = style_package::load(files, &Settings::new(), registry);
        package.ok_or_else(|| first_error(diagnostics))
    }

    pub(super) fn steps(&self) -> Result<Vec<Step>> {
        let Some(file) = self.text(EVENTS)? else {
            return Ok(Vec::new());
        };
        let document = yaml::parse(&file, file.text.len())?;
        let mut report = Report::default();
        let steps = read_steps(&document, &mut report);
        let diagnostics = report.into_diagnostics();
        steps.filter(|_| diagnostics.is_empty()).ok_or_else(|| first_error(diagnostics))
    }

    /// Each trace's path and bytes.
    pub(super) fn traces(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.files
            .iter()
            .filter(|(path, _)| path.starts_with("traces/") && path.ends_with(".jsonl"))
    }

    pub(super) fn golden(&self, harness: &str) -> Result<Option<Vec<Golden>>> {
        let parse = |file: Arc<SourceFile>| {
            golden::parse(&file.text).map_err(|why| invalid(&file.path, &format!("{why:#}")))
        };
        self.text(&golden_path(harness))?.map(parse).transpose()
    }

    pub(super) fn bless(&self, harness: &str, replies: &[Golden]) -> Result<()> {
        let path = self.dir.join(golden_path(harness));
        let (made, text) =
            (path.parent().map_or(Ok(()), fs::create_dir_all), golden::render(replies)?);
        made.and_then(|()| style_sys::disk::replace(&path, text.as_bytes(), 0o666))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn text(&self, name: &str) -> Result<Option<Arc<SourceFile>>> {
        let path = self.dir.join(name).to_string_lossy().into_owned();
        let decode =
            |bytes: &Vec<u8>| decode_text(bytes).map_err(|why| invalid(&path, &why.to_string()));
        let text = self.files.get(name).map(decode).transpose()?;
        Ok(text.map(|text| Arc::new(SourceFile { path, text })))
    }
}

fn golden_path(harness: &str) -> String {
    format!("replies/{harness}.jsonl")
}

fn invalid(path: &str, why: &str) -> anyhow::Error {
    Diagnostic::error(INVALID, format!("cannot read {path}: {why}")).into()
}

fn first_error(diagnostics: Vec<Diagnostic>) -> anyhow::Error {
    let first = diagnostics.into_iter().find(Diagnostic::is_error);
    first.map_or_else(|| anyhow!("the scenario is not valid"), Into::into)
}

fn read_steps(document: &Node, report: &mut Report) -> Option<Vec<Step>> {
    let keys = report.record(document, &["format", "events"])?;
    let format = report.required(INVALID, keys, "format", &document.span)?;
    if !matches!(format.value, Value::Number(1.0)) {
        report.error(INVALID, &format.span, "`format` must be the number 1");
        return None;
    }
    let events = report.required(INVALID, keys, "events", &document.span)?;
    Some(report.one_or_more(events, |report, node| {
        let keys = report.map(node)?;
        let expect =
            keys.get("expect").map_or(Some(Expect::default()), |node| expect(node, report));
        let value = Value::Map(keys.only(|key| key != "expect"));
        let case = TestCase::read(&Node { value, span: node.span.clone() }, report)?;
        Some(Step { case, expect: expect? })
    }))
}

fn expect(node: &Node, report: &mut Report) -> Option<Expect> {
    let keys = report.record(node, &["decision", "says", "omits"])?;
    let mut texts = |key| keys.get(key).map_or(Vec::new(), |node| report.names(node));
    let (says, omits) = (texts("says"), texts("omits"));
    Some(Expect { decision: keys.get("decision").and_then(|node| report.word(node)), says, omits })
}

/// By relative path, without hidden files. To be blessed, a directory need not hold anything yet.
fn files_below(root: &Path, may_be_empty: bool) -> Result<Vec<(String, Vec<u8>)>> {
    let (mut files, mut total) = (Vec::new(), 0);
    let walk = ignore::WalkBuilder::new(root).standard_filters(false).hidden(true).build();
    for entry in walk.filter(|_| root.is_dir()) {
        let entry = entry?;
        if entry.path().is_file() {
            total += fs::metadata(entry.path())?.len();
            if total > MAX_BYTES {
                let message = format!("{} holds more than {} MiB", root.display(), MAX_BYTES >> 20);
                return Err(Diagnostic::error(Code::FileTooLarge, message).into());
            }
            let path = entry.path().strip_prefix(root)?.to_string_lossy().into_owned();
            let bytes = fs::read(entry.path()).map_err(|why| invalid(&path, &why.to_string()))?;
            files.push((path, bytes));
        }
    }
    if may_be_empty || files.iter().any(|(path, _)| path == PACKAGE || path.contains('/')) {
        return Ok(files);
    }
    let none =
        Diagnostic::error(Code::FileNotFound, format!("{} holds no scenario", root.display()));
    Err(none.help(format!("a scenario is a directory with {PACKAGE} and {EVENTS}")).into())
}
