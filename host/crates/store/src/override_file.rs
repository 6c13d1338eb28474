//! `overrides`: a user's or a team's changes to the rules of packages that they do not own.

use style_engine::Action;
use style_package::yaml::{Map, Member, Node, Value};
use style_package::{Override, Overrides, Package};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{Vocabulary, suggest};

use super::document::{Read, expected, problem};
use super::{Home, document};

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OverrideFile(Vec<Entry>);

#[derive(Debug, Clone, PartialEq)]
struct Entry {
    package: String,
    rule: String,
    changes: Override,
    span: Span,
}

impl OverrideFile {
    /// The home's file has them under `overrides`, as a project's does, or at its top.
    pub fn of_user(home: &Home) -> Read<Self> {
        let interpret = |root: &Node| {
            document::format(root, FORMAT)?;
            let top = document::map(root)?;
            if top.0.iter().any(|member| member.key.contains('/')) {
                return Self::read(&top.only(|key| key != "format"));
            }
            Self::under_key(document::record(root, &["format", "overrides"])?)
        };
        Ok(document::read(
            &home.overrides_file(),
            style_text::diagnostic::Code::OverridesInvalid,
            interpret,
        )?
        .unwrap_or_default())
    }

    pub(super) fn under_key(top: &Map) -> Read<Self> {
        top.get("overrides").map_or(Ok(Self::default()), |node| Self::read(document::map(node)?))
    }

    fn read(map: &Map) -> Read<Self> {
        map.0.iter().map(Entry::read).collect::<Read<_>>().map(Self)
    }

    fn about<'a>(&'a self, package: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.0.iter().filter(move |entry| entry.package == package)
    }

    pub fn of(&self, package: &str) -> Overrides {
        self.about(package).map(|entry| (entry.rule.clone(), entry.changes.clone())).collect()
    }

    /// An error for each override of a rule that the package does not have.
    pub fn unknown_rules(&self, package: &Package) -> Vec<Diagnostic> {
        let ids: Vec<&str> = package.rules.iter().map(|rule| rule.id.as_str()).collect();
        let report = |Entry { package, rule, span, .. }: &Entry| {
            let message = format!("`{package}` has no rule `{rule}`");
            Diagnostic::error(Code::UnknownOverride, message).help(suggest(rule, &ids)).at(span)
        };
        let own = self.about(&package.header.name);
        own.filter(|entry| !ids.contains(&entry.rule.as_str())).map(report).collect()
    }

    /// Only warnings: the package may be a teammate's own, or yet to be installed.
    pub fn unknown_packages(&self, known: &[&str]) -> Vec<Diagnostic> {
        let report = |Entry { package, span, .. }: &Entry| {
            let message = format!("there is no package `{package}` here, so this has no effect");
            Diagnostic::warning(Code::UnknownOverride, message)
                .help(suggest(package, known))
                .at(span)
        };
        self.0.iter().filter(|entry| !known.contains(&entry.package.as_str())).map(report).collect()
    }

    /// An error in a rule that is overridden may well be the override's doing.
    pub fn annotate(&self, package: &str, mut diagnostic: Diagnostic) -> Diagnostic {
        let is_about = |entry: &&Entry| diagnostic.rule.as_ref() == Some(&entry.rule);
        if let Some(entry) = self.about(package).find(is_about).filter(|_| diagnostic.is_error()) {
            let Span { file, line, .. } = &entry.span;
            diagnostic.message += &format!(" (the rule is overridden at {}:{line})", file.path);
        }
        diagnostic
    }
}

impl Entry {
    fn read(Member { key, key_span, node }: &Member) -> Read<Self> {
        let (package, rule) = key
            .split_once('/')
            .ok_or_else(|| problem(key_span, format!("expected PACKAGE/RULE, found `{key}`")))?;
        let keys = document::record(node, &["enabled", "action", "paths"])?;
        if keys.0.is_empty() {
            let empty = problem(key_span, format!("the override of `{key}` changes nothing"));
            return Err(empty.help("give it `enabled`, `action` or `paths`, or remove it"));
        }
        let enabled = |node: &Node| match node.value {
            Value::Bool(value) => Ok(value),
            _ => Err(expected(node, "`true` or `false`")),
        };
        let action = |node: &Node| {
            let word = document::text(node)?;
            Action::from_word(&word).ok_or_else(|| {
                let unknown = problem(&node.span, format!("unknown action `{word}`"));
                unknown.help(suggest(&word, &Action::words()))
            })
        };
        let changes = Override {
            enabled: keys.get("enabled").map(enabled).transpose()?,
            action: keys.get("action").map(action).transpose()?,
            paths: keys.get("paths").map(document::texts).transpose()?,
        };
        Ok(Self { package: package.into(), rule: rule.into(), changes, span: key_span.clone() })
    }
}
