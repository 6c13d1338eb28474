//! `.style/loop.yaml`: the verification targets, and the commands that the agent may run.

use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use style_engine::harness::{Catalog, Manifest};
use style_engine::{CommandTest, Pattern};
use style_package::yaml::{Map, Node, Value};
use style_package::{Report, command_tests, yaml};
use style_sys::disk;
use style_text::decode_text;
use style_text::diagnostic::{Code, Diagnostic, SourceFile, Span};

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
    pub text: String,
    pub targets: Vec<Target>,
    /// For each target.
    pub timeout: Duration,
    pub allow: Vec<CommandTest>,
    allow_tools: Vec<Pattern>,
    pub deny: Vec<CommandTest>,
    pub unlock: Vec<CommandTest>,
}

/// The settings, unless a diagnostic is an error.
pub(crate) type Loaded = (Option<LoopConfig>, Vec<Diagnostic>);

impl LoopConfig {
    pub fn read(root: &Path) -> Loaded {
        let path = root.join(CONFIG_FILE);
        let invalid = |why: &dyn ToString| {
            Diagnostic::error(
                INVALID,
                format!("cannot read {}: {}", path.display(), why.to_string()),
            )
        };
        let mut bytes = Vec::new();
        let file = disk::open_regular(&path);
        let text = match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => Err(invalid(&"it is larger than 256 KiB")),
            Ok(_) => decode_text(&bytes).map_err(|why| invalid(&why)),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(super::not_set_up(format!("there is no {}", path.display())))
            }
            Err(error) => Err(invalid(&error)),
        };
        text.map_or_else(|diagnostic| (None, vec![diagnostic]), Self::parse)
    }

    /// From the copy that a task holds.
    pub fn of_task(text: &str) -> Result<Self, Diagnostic> {
        Self::parse(text.into())
            .0
            .ok_or_else(|| super::damaged("the task's settings are no longer valid"))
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
        let given = |key| keys.get(key).filter(|node| !matches!(node.value, Value::Null));
        if let Some(node) = given("format")
            && report.integer(INVALID, node, 1..=u32::MAX).is_some_and(|format| format > FORMAT)
        {
            let later = Diagnostic::error(INVALID, "a later version of style wrote this file");
            return (None, vec![later.help("upgrade style").at(&node.span)]);
        }
        report.unknown_keys(INVALID, &keys, &KEYS);
        let [allow, deny, unlock] = ["allow", "deny", "unlock"].map(|key| {
            given(key).map_or(Vec::new(), |list| command_tests(list, &NoHarnesses, &mut report))
        });
        let seconds = given("timeout").and_then(|node| report.integer(INVALID, node, 1..=1800));
        let config = Self {
            targets: given("verify").map_or(Vec::new(), |node| targets(node, &mut report)),
            timeout: Duration::from_secs(seconds.unwrap_or(600).into()),
            allow_tools: given("allow_tools").map_or(Vec::new(), |node| globs(node, &mut report)),
            allow,
            deny,
            unlock,
            text,
        };
        let diagnostics = report.into_diagnostics();
        ((!diagnostics.iter().any(Diagnostic::is_error)).then_some(config), diagnostics)
    }

    pub fn target_names(&self) -> Vec<&str> {
        self.targets.iter().map(|target| target.name.as_str()).chain([ALL_TARGETS]).collect()
    }

    /// Each one once, in the order of `names`.
    pub fn targets_named(&self, names: &[String]) -> Vec<&Target> {
        let place = |target: &Target| {
            names.iter().position(|name| *name == target.name || name == ALL_TARGETS)
        };
        let mut named = Vec::from_iter(self.targets.iter().filter(|it| place(it).is_some()));
        named.sort_by_key(|target| place(target));
        named
    }

    pub fn allows_tool(&self, name: &str) -> bool {
        self.allow_tools.iter().any(|glob| glob.is_match(name) == Ok(true))
    }
}

fn keys_of(text: &str, report: &mut Report) -> Map {
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Map::default();
    }
    let file = Arc::new(SourceFile { path: CONFIG_FILE.into(), text: text.into() });
    let document = report.ok(yaml::parse(&file, text.len()));
    document.and_then(|node| report.map(&node).cloned()).unwrap_or_default()
}

fn targets(node: &Node, report: &mut Report) -> Vec<Target> {
    let members = report.map(node).map_or(&[][..], |map| &map.0);
    let mut target = |name: &str, place: &Span, command: &Node| {
        if name == ALL_TARGETS {
            report.error(INVALID, place, "`all` runs each target, so none can have that name");
        }
        let command = match command.value {
            // YAML takes these two programs for booleans.
            Value::Bool(program) => program.to_string(),
            _ => report.name(command)?.into(),
        };
        Some(Target { name: name.into(), command })
    };
    members.iter().filter_map(|it| target(&it.key, &it.key_span, &it.node)).collect()
}

fn globs(list: &Node, report: &mut Report) -> Vec<Pattern> {
    let items = report.list(list);
    let glob = |item: &Node| {
        let pattern = Pattern::glob(report.name(item)?, false);
        report.ok(pattern.map_err(|why| Diagnostic::error(INVALID, why.to_string()).at(&item.span)))
    };
    items.iter().filter_map(glob).collect()
}

/// A `command` condition names no harness, so a hook need not load every codec to read one.
struct NoHarnesses;

impl Catalog for NoHarnesses {
    fn ids(&self) -> Vec<&str> {
        Vec::new()
    }

    fn find(&self, _: &str) -> Option<&Manifest> {
        None
    }
}
