//! Reads every part of a package, and reports all that is wrong in one pass.

mod cases;
mod command;
mod conditions;
mod conflicts;
mod draft;
mod earlier;
mod effect;
mod entries;
mod exception;
mod front_matter;
mod header;
mod native;
mod placeholder;
mod plugins;
mod rule;
mod rule_context;
mod settings;
mod target;
mod template;
mod when;

pub use conditions::command_tests;
use draft::Draft;
use entries::EntryReader;
pub use exception::read_exception;
use front_matter::MainFile;
use plugins::DeclaredPlugin;
use style_engine::harness::Catalog;
use style_text::diagnostic::{self, Code, Diagnostic};

use crate::yaml::Map;
use crate::{Files, Header, NativeHook, Override, Overrides, Package, Report, Rule, Settings};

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
    let parts = Parts::read(&mut files, settings, overrides, catalog, &mut report);
    let mut diagnostics = report.into_diagnostics();
    diagnostic::deduplicate(&mut diagnostics);
    match parts {
        Some(parts) if !diagnostics.iter().any(Diagnostic::is_error) => {
            tracing::debug!(
                package = parts.header.name,
                rules = parts.rules.len(),
                native_hooks = parts.native_hooks.len(),
                plugins = parts.plugins.len(),
                warnings = diagnostics.len(),
                "loaded a package"
            );
            (Some(parts.into_package(files)), diagnostics)
        }
        _ => {
            tracing::debug!(diagnostics = diagnostics.len(), "a package is not valid");
            (None, diagnostics)
        }
    }
}

/// The name that the package gives itself, without checking the rest.
pub fn name_of(files: &mut Files) -> Option<String> {
    let main = MainFile::read(files).ok()?;
    Some(main.keys.get("name")?.as_text()?.into())
}

/// What the parts of a package need to know about the whole.
struct Context<'a> {
    header: &'a Header,
    catalog: &'a dyn Catalog,
    plugins: &'a [DeclaredPlugin],
    /// In an approved copy, an unknown harness is no typo: its codec has been removed since.
    is_approved: bool,
}

/// All that could be read of a package, valid or not.
pub(crate) struct Parts {
    header: Header,
    pub rules: Vec<Rule>,
    native_hooks: Vec<NativeHook>,
    pub plugins: Vec<DeclaredPlugin>,
}

impl Parts {
    pub(crate) fn read(
        files: &mut Files,
        settings: &Settings,
        overrides: &Overrides,
        catalog: &dyn Catalog,
        report: &mut Report,
    ) -> Option<Self> {
        let main = report.ok(MainFile::read(files))?;
        let header = header::read(&main.keys, &main.start, settings, catalog, report);
        let plugins = plugins::read(main.keys.get("plugins"), &header, files, catalog, report);
        let context =
            Context { header: &header, catalog, plugins: &plugins, is_approved: files.is_approved };
        let defaults = header::defaults(&main.keys, report);
        let mut reader = EntryReader::new(files, report);
        let entries = match main.body {
            Some(body) => reader.single_file(&main.keys, body, &header),
            None => reader.manifest(&main.keys, &main.start).unwrap_or_default(),
        };

        let mut rules = Vec::new();
        for draft in entries.rules {
            reader.enter(&draft.id, &draft.span);
            rules.extend(read_rule(draft, &defaults, overrides, &context, reader.report));
        }
        let mut native_hooks = Vec::new();
        for entry in entries.native_hooks {
            reader.report.rule = None;
            let (id, span) = reader.id_of(entry.keys, entry.span, Code::BadId);
            reader.enter(&id, &span);
            native_hooks.push(native::read(id, entry.keys, span, &context, reader.report));
        }
        Some(Self { header, rules, native_hooks, plugins })
    }

    fn into_package(self, files: Files) -> Package {
        let mut plugins = Vec::new();
        let mut binaries = Vec::new();
        for declared in self.plugins {
            plugins.push(declared.plugin);
            binaries.extend(declared.binary);
        }
        Package {
            header: self.header,
            rules: self.rules,
            native_hooks: self.native_hooks,
            plugins,
            binaries,
            snapshot: files.into_snapshot(),
        }
    }
}

/// The user's override beats the rule's keys, which beat the package's `defaults`.
fn read_rule(
    mut draft: Draft,
    defaults: &Map,
    overrides: &Overrides,
    context: &Context,
    report: &mut Report,
) -> Option<Rule> {
    // An `at` from `defaults` is meant only for the rules that take a side.
    let written_side = draft.keys.get("at").cloned();
    draft.keys = defaults.under(&draft.keys);
    let (for_all, own) = (overrides.get(Override::ALL_RULES), overrides.get(&draft.id));
    if let Some(changes) = for_all {
        draft.apply_as_far_as_suits(changes);
    }
    if let Some(changes) = own {
        draft.apply(changes);
    }
    let mut rule = rule::read(&draft, context, report)?;
    if let Some(exception) = for_all.and_then(Override::exception) {
        rule.behaviour.add_exception(&exception);
    }
    if let Some(exception) = own.and_then(Override::exception)
        && !rule.behaviour.add_exception(&exception)
    {
        let (subject, help) = match exception.paths {
            Some(_) => ("files", "except a command instead, as in `{operand: '^build$'}`"),
            None => ("commands", "switch it off with `enabled: false`"),
        };
        let message = format!("the exception has no effect: the rule is not about {subject}");
        report.error_with_help(Code::OverridesInvalid, &draft.span, message, help);
    }
    conflicts::report_all(&rule, &draft, report);
    if let Some(at) = written_side {
        conflicts::report_unused_side(&rule, &at, report);
    }
    Some(rule)
}
