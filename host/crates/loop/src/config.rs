//! `.style/loop.yaml`: the verification targets, and the commands that the agent may run.

use std::fmt::Display;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use style_engine::harness::NoHarnesses;
use style_engine::{CommandTest, Pattern};
use style_package::yaml::{Map, Member, Node, Value};
use style_package::{Report, command_tests, yaml};
use style_sys::disk;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic, SourceFile};

use crate::error::{damaged, not_set_up};

/// From the project's root.
pub const CONFIG_FILE: &str = ".style/loop.yaml";
pub(crate) const ALL_TARGETS: &str = "all";
/// What `loop init` writes, and what stands in for a list that a file leaves out.
pub(crate) const DEFAULT_LISTS: &str = include_str!("loop-lists.yaml");

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 256 << 10;
const KEYS: [&str; 7] = ["format", "verify", "timeout", "allow", "allow_tools", "deny", "unlock"];
const INVALID: Code = Code::LoopConfigInvalid;

#[derive(Clone)]
pub struct Target {
    pub name: String,
    pub command: String,
}

#[derive(Default)]
pub struct LoopConfig {
    pub(crate) text: String,
    pub targets: Vec<Target>,
    /// For each target.
    pub(crate) timeout: Duration,
    pub(crate) allow: Vec<CommandTest>,
    allow_tools: Vec<Pattern>,
    pub(crate) deny: Vec<CommandTest>,
    pub(crate) unlock: Vec<CommandTest>,
}

/// The settings, unless a diagnostic is an error.
pub(crate) type Loaded = (Option<LoopConfig>, Vec<Diagnostic>);

impl LoopConfig {
    pub fn read(root: &Path) -> Loaded {
        match read_text(&root.join(CONFIG_FILE)) {
            Ok(text) => Self::parse(text),
            Err(diagnostic) => (None, vec![diagnostic]),
        }
    }

    /// From the copy that a task holds.
    pub(crate) fn of_task(text: &str) -> Result<Self, Diagnostic> {
        Self::parse(text.into()).0.ok_or_else(|| damaged("the task's settings are no longer valid"))
    }

    /// With the default lists, for when a task's own cannot be had.
    pub fn fallback() -> Self {
        Self::parse(String::new()).0.unwrap_or_default()
    }

    fn parse(text: String) -> Loaded {
        let mut report = Report::default();
        let mut keys = keys_of(&text, &mut report);
        if !keys.has("allow") || !keys.has("deny") {
            keys = keys_of(DEFAULT_LISTS, &mut report).under(&keys);
        }
        if let Some(node) = given(&keys, "format")
            && let Some(format) = report.integer(INVALID, node, 1..=u32::MAX)
            && format > FORMAT
        {
            let later = Diagnostic::error(INVALID, "a later version of style wrote this file");
            return (None, vec![later.help("upgrade style").at(&node.span)]);
        }
        report.unknown_keys(INVALID, &keys, &KEYS);
        let config = Self {
            allow: commands(given(&keys, "allow"), &mut report),
            deny: commands(given(&keys, "deny"), &mut report),
            unlock: commands(given(&keys, "unlock"), &mut report),
            timeout: timeout(given(&keys, "timeout"), &mut report),
            targets: targets(given(&keys, "verify"), &mut report),
            allow_tools: globs(given(&keys, "allow_tools"), &mut report),
            text,
        };
        let diagnostics = report.into_diagnostics();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (None, diagnostics);
        }
        (Some(config), diagnostics)
    }

    pub(crate) fn target_names(&self) -> Vec<&str> {
        self.targets.iter().map(|target| target.name.as_str()).chain([ALL_TARGETS]).collect()
    }

    /// Each one once, in the order of `names`.
    pub(crate) fn targets_named(&self, names: &[String]) -> Vec<&Target> {
        let mut targets: Vec<&Target> = Vec::new();
        for name in names {
            for target in &self.targets {
                let is_named = *name == target.name || name == ALL_TARGETS;
                if is_named && !targets.iter().any(|earlier| earlier.name == target.name) {
                    targets.push(target);
                }
            }
        }
        targets
    }

    pub(crate) fn allows_tool(&self, name: &str) -> bool {
        self.allow_tools.iter().any(|glob| glob.is_match(name) == Ok(true))
    }
}

fn read_text(path: &Path) -> Result<String, Diagnostic> {
    let mut bytes = Vec::new();
    match disk::open_regular(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
    {
        Ok(size) if size as u64 > MAX_BYTES => Err(unreadable(path, "it is larger than 256 KiB")),
        Ok(_) => decode_text(&bytes).map_err(|why| unreadable(path, why)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(not_set_up(format!("there is no {}", path.display())))
        }
        Err(error) => Err(unreadable(path, error)),
    }
}

fn unreadable(path: &Path, why: impl Display) -> Diagnostic {
    Diagnostic::error(INVALID, format!("cannot read {}: {why}", path.display()))
}

fn keys_of(text: &str, report: &mut Report) -> Map {
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Map::default();
    }
    let file = Arc::new(SourceFile { path: CONFIG_FILE.into(), text: text.into() });
    let document = report.ok(yaml::parse(&file, text.len()));
    document.and_then(|node| report.map(&node).cloned()).unwrap_or_default()
}

/// A key with nothing after it counts as left out.
fn given<'a>(keys: &'a Map, key: &str) -> Option<&'a Node> {
    keys.get(key).filter(|node| !matches!(node.value, Value::Null))
}

fn commands(list: Option<&Node>, report: &mut Report) -> Vec<CommandTest> {
    let Some(list) = list else { return Vec::new() };
    // A `command` condition names no harness, so a hook need not load every codec to read one.
    command_tests(list, &NoHarnesses, report)
}

fn timeout(node: Option<&Node>, report: &mut Report) -> Duration {
    let seconds = node.and_then(|node| report.integer(INVALID, node, 1..=1800));
    Duration::from_secs(seconds.unwrap_or(600).into())
}

fn targets(node: Option<&Node>, report: &mut Report) -> Vec<Target> {
    let Some(node) = node else { return Vec::new() };
    let Some(map) = report.map(node) else { return Vec::new() };
    map.0.iter().filter_map(|member| target(member, report)).collect()
}

fn target(Member { key, key_span, node }: &Member, report: &mut Report) -> Option<Target> {
    if key == ALL_TARGETS {
        report.error(INVALID, key_span, "`all` runs each target, so none can have that name");
    }
    let command = match node.value {
        // YAML takes these two programs for booleans.
        Value::Bool(program) => program.to_string(),
        _ => report.name(node)?.into(),
    };
    Some(Target { name: key.clone(), command })
}

fn globs(list: Option<&Node>, report: &mut Report) -> Vec<Pattern> {
    let Some(list) = list else { return Vec::new() };
    let mut globs = Vec::new();
    for item in report.list(list) {
        let Some(text) = report.name(item) else { continue };
        match Pattern::glob(text, false) {
            Ok(glob) => globs.push(glob),
            Err(why) => report.error(INVALID, &item.span, why.to_string()),
        }
    }
    globs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_that_is_left_out_has_its_default_and_an_empty_one_has_none() {
        let config = LoopConfig::of_task("allow:\nunlock: [git push]").unwrap();
        assert_eq!([config.allow.len(), config.unlock.len()], [0, 1]);
        assert!(!config.deny.is_empty());
        assert_eq!(config.deny.len(), LoopConfig::fallback().deny.len());
    }

    #[test]
    fn each_target_runs_once_in_the_order_that_it_is_named() {
        let config = LoopConfig::of_task("verify: {a: x, b: x, c: x}").unwrap();
        for (names, expected) in [("c a", "ca"), ("b all", "bac"), ("all b", "abc"), ("b b", "b")] {
            let names = Vec::from_iter(names.split(' ').map(String::from));
            let targets = config.targets_named(&names);
            assert_eq!(
                String::from_iter(targets.iter().map(|target| target.name.as_str())),
                expected
            );
        }
    }

    #[test]
    fn a_faulty_file_gives_no_settings() {
        let dir = tempfile::tempdir().unwrap();
        for (text, problem) in [
            ("verify: [make]", "expected a mapping"),
            ("verify: {all: make}", "none can have that name"),
            ("verify: {unit: ''}", "not empty"),
            ("deny: [rm -rf]", "options go in `flags`"),
            ("deny: [{command: rm, flag: -r}]", "did you mean `flags`?"),
            ("timeout: 0", "from 1 to 1800"),
            ("format: 2\nnew: 1", "upgrade style"),
            ("verify: {", "invalid-yaml"),
            ("v\0e\0", "NUL"),
        ] {
            disk::store(&dir.path().join(CONFIG_FILE), text.as_bytes()).unwrap();
            let (config, diagnostics) = LoopConfig::read(dir.path());
            let told = format!("{}: {}", diagnostics[0].code, diagnostics[0]);
            assert!(config.is_none() && told.contains(problem), "{text}: {told}");
        }
    }
}
