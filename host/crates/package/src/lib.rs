//! Turns a package's files into checked rules, reporting every problem on the way.

mod builtin;
mod cases;
mod conditions;
mod entries;
mod files;
mod front_matter;
mod header;
mod native;
mod overrides;
mod parts;
pub mod plan;
mod plugins;
mod report;
mod rule;
mod salvage;
mod target;
mod template;
mod when;
pub mod yaml;
pub mod yaml_writer;

use std::collections::{BTreeMap, BTreeSet};

pub use cases::*;
pub use conditions::command_tests;
pub use files::{Files, Snapshot, Tree};
pub use front_matter::name_of;
pub use overrides::{Override, Overrides};
pub use report::Report;
pub use salvage::{salvage, soften_stand_in};
use style_engine::harness::Catalog;
use style_engine::plugin::{Binary, Plugin};
use style_engine::{Fact, Kind, Variable};
use style_text::diagnostic::{Diagnostic, Severity, Span};
use style_text::{diagnostic, vocabulary};

pub type Settings = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Package {
    pub header: Header,
    pub rules: Vec<Rule>,
    pub native_hooks: Vec<NativeHook>,
    pub plugins: Vec<Plugin>,
    /// The bytes of its own plugins, unless it was made from a snapshot.
    pub binaries: Vec<Binary>,
    /// The files that it was made from.
    pub snapshot: Snapshot,
}

#[derive(Debug)]
pub struct Header {
    pub name: String,
    pub version: String,
    pub description: String,
    pub priority: f64,
    pub runtime: Option<(semver::Comparator, Span)>,
    pub harness_versions: BTreeMap<String, semver::Comparator>,
    pub settings: Vec<Setting>,
    /// Advice for each harness, which is shown and never applied.
    pub recommends: BTreeMap<String, serde_json::Value>,
    pub budget: Budget,
    pub span: Span,
}

#[derive(Debug)]
pub struct Setting {
    pub name: String,
    pub description: Option<String>,
    /// What the user gave, else the default.
    pub value: Option<String>,
}

#[derive(Debug)]
pub struct Budget {
    pub per_rule: u32,
    pub per_event: u32,
    pub always_on: u32,
    pub severity: Severity,
}

vocabulary! {
    pub enum Fallback {
        Degrade = "degrade",
        Skip = "skip",
        Error = "error",
    }
}

/// A rule's behaviour, and what planning needs to place it.
#[derive(Debug)]
pub struct Rule {
    pub id: String,
    pub behaviour: style_engine::Rule,
    /// Where it asks to sit.
    pub points: Vec<Kind>,
    /// `when.harness.name`.
    pub harnesses: Option<Vec<String>>,
    /// Whether `when` says anything that is decided at run time.
    pub is_conditional: bool,
    pub names_agents: bool,
    pub replaces: bool,
    pub fallback: Fallback,
    pub priority: f64,
    pub max_tokens: u32,
    pub enabled: bool,
    pub has_reason: bool,
    pub tests: cases::Tests,
    pub span: Span,
}

#[derive(Debug)]
pub struct NativeHook {
    pub id: String,
    pub enabled: bool,
    pub priority: f64,
    pub fallback: Fallback,
    pub mappings: BTreeMap<String, NativeMapping>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct NativeMapping {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Handler,
    pub timeout_seconds: u32,
}

#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Handler {
    Command(String),
    /// With its id.
    Plugin(String),
}

impl Package {
    /// Everything that it would run on these harnesses, as the user is shown it for approval.
    pub fn commands(&self, harnesses: &BTreeSet<String>) -> BTreeSet<String> {
        let name = &self.header.name;
        let mut commands = self.sandboxed(harnesses);
        for rule in self.rules.iter().filter(|rule| rule.enabled) {
            let checks = rule.behaviour.when.checks();
            commands.extend(checks.map(|check| {
                format!(
                    "{name}/{} (check, {} s): {}",
                    rule.id, check.timeout_seconds, check.command
                )
            }));
        }
        commands.extend(self.hook_lines(harnesses).into_iter().map(|(_, line)| line));
        commands
    }

    /// Those of its [`commands`](Self::commands) that are plugins.
    pub fn sandboxed(&self, harnesses: &BTreeSet<String>) -> BTreeSet<String> {
        let hooks = self.hook_lines(harnesses).into_iter();
        let hooks = hooks.filter(|(handler, _)| matches!(handler, Handler::Plugin(_)));
        let plugins = self.plugins.iter().map(|plugin| format!("{}/{plugin}", self.header.name));
        plugins.chain(hooks.map(|(_, line)| line)).collect()
    }

    fn hook_lines(&self, harnesses: &BTreeSet<String>) -> Vec<(&Handler, String)> {
        let mut lines = Vec::new();
        for hook in self.native_hooks.iter().filter(|hook| hook.enabled) {
            let name = format!("{}/{}", self.header.name, hook.id);
            for (harness, mapping) in hook.mappings.iter().filter(|(id, _)| harnesses.contains(*id))
            {
                let NativeMapping { event, matcher, handler, timeout_seconds } = mapping;
                let matcher =
                    matcher.as_ref().map_or(String::new(), |matcher| format!(" {matcher}"));
                let place = format!("{harness} {event}{matcher}");
                let line = match handler {
                    Handler::Command(command) => {
                        format!("{name} ({place}, {timeout_seconds} s): {command}")
                    }
                    Handler::Plugin(id) => {
                        format!("{name} ({place}): the plugin {id}, whose reply the harness obeys")
                    }
                };
                lines.push((handler, line));
            }
        }
        lines
    }

    /// The text of every check and native hook that is enabled.
    pub fn shell_commands(&self) -> impl Iterator<Item = &str> {
        let rules = self.rules.iter().filter(|rule| rule.enabled);
        let checks = rules.flat_map(|rule| rule.behaviour.when.checks());
        let hooks = self.native_hooks.iter().filter(|hook| hook.enabled);
        let handlers = hooks.flat_map(|hook| hook.mappings.values()).map(|one| &one.handler);
        checks.map(|check| check.command.as_str()).chain(handlers.filter_map(|one| match one {
            Handler::Command(command) => Some(command.as_str()),
            Handler::Plugin(_) => None,
        }))
    }

    pub fn needs_version_of(&self, harness: &str) -> bool {
        let mut variables = self.rules.iter().flat_map(|rule| rule.behaviour.variables());
        self.header.harness_versions.contains_key(harness)
            || variables.any(|variable| *variable == Variable::Fact(Fact::HarnessVersion))
    }
}

/// The package, unless a diagnostic is an error.
pub fn load(
    files: Files,
    settings: &Settings,
    catalog: &dyn Catalog,
) -> (Option<Package>, Vec<Diagnostic>) {
    load_overridden(files, settings, &Overrides::new(), catalog)
}

/// As [`load`], with some keys of some rules replaced. An override for no rule is left unused.
pub fn load_overridden(
    mut files: Files,
    settings: &Settings,
    overrides: &Overrides,
    catalog: &dyn Catalog,
) -> (Option<Package>, Vec<Diagnostic>) {
    let mut report = Report::default();
    let parts = parts::read(&mut files, settings, overrides, catalog, &mut report);
    let mut diagnostics = report.into_diagnostics();
    diagnostic::deduplicate(&mut diagnostics);
    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    let package = parts.filter(|_| is_valid).map(|parts| Package {
        header: parts.header,
        rules: parts.rules,
        native_hooks: parts.native_hooks,
        binaries: parts.plugins.iter().filter_map(|one| one.binary.clone()).collect(),
        plugins: parts.plugins.into_iter().map(|one| one.plugin).collect(),
        snapshot: files.into_snapshot(),
    });
    (package, diagnostics)
}

/// What the parts of a package need to know about the whole.
struct Context<'a> {
    header: &'a Header,
    catalog: &'a dyn Catalog,
    plugins: &'a [plugins::Declared],
    /// In an approved copy, an unknown harness is no typo: its codec has been removed since.
    is_approved: bool,
}
