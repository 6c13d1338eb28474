//! Turns a package's files into checked rules, reporting every problem on the way.

mod builtin;
mod conditions;
mod entries;
mod files;
mod header;
mod native;
mod report;
mod rule;
mod target;
mod template;
mod when;
pub mod yaml;

use std::collections::{BTreeMap, BTreeSet};

pub use files::{Files, Snapshot, decode_text};
pub use header::is_package_name;

use crate::diagnostic::{self, Diagnostic, Severity, Span};
use crate::engine::{self, Fact, Kind, Variable};
use crate::harness::Catalog;
use crate::vocabulary::vocabulary;
use report::Report;

pub type Settings = BTreeMap<String, String>;

#[derive(Debug)]
pub struct Package {
    pub header: Header,
    pub rules: Vec<Rule>,
    pub native_hooks: Vec<NativeHook>,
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
    pub behaviour: engine::Rule,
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
    pub command: String,
    pub timeout_seconds: u32,
}

impl Package {
    /// Everything that it would run on these harnesses, as the user is shown it for approval.
    pub fn commands(&self, harnesses: &BTreeSet<String>) -> BTreeSet<String> {
        let name = &self.header.name;
        let mut commands = BTreeSet::new();
        for rule in self.rules.iter().filter(|rule| rule.enabled) {
            let checks = rule.behaviour.when.checks();
            commands.extend(checks.map(|check| {
                format!(
                    "{name}/{} (check, {} s): {}",
                    rule.id, check.timeout_seconds, check.command
                )
            }));
        }
        for hook in self.native_hooks.iter().filter(|hook| hook.enabled) {
            for (harness, mapping) in hook.mappings.iter().filter(|(id, _)| harnesses.contains(*id))
            {
                let NativeMapping { event, matcher, command, timeout_seconds } = mapping;
                let matcher =
                    matcher.as_ref().map_or(String::new(), |matcher| format!(" {matcher}"));
                commands.insert(format!(
                    "{name}/{} ({harness} {event}{matcher}, {timeout_seconds} s): {command}",
                    hook.id
                ));
            }
        }
        commands
    }

    pub fn needs_version_of(&self, harness: &str) -> bool {
        let mut variables = self.rules.iter().flat_map(|rule| rule.behaviour.variables());
        self.header.harness_versions.contains_key(harness)
            || variables.any(|variable| *variable == Variable::Fact(Fact::HarnessVersion))
    }
}

/// The package, unless a diagnostic is an error.
pub fn load(
    mut files: Files,
    settings: &Settings,
    catalog: &dyn Catalog,
) -> (Option<Package>, Vec<Diagnostic>) {
    let mut report = Report::default();
    let parts = entries::read(&mut files, settings, catalog, &mut report);
    let mut diagnostics = report.into_diagnostics();
    diagnostic::deduplicate(&mut diagnostics);
    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    let package = parts.filter(|_| is_valid).map(|(header, rules, native_hooks)| Package {
        header,
        rules,
        native_hooks,
        snapshot: files.into_snapshot(),
    });
    (package, diagnostics)
}

/// What the parts of a package need to know about the whole.
struct Context<'a> {
    header: &'a Header,
    catalog: &'a dyn Catalog,
}
