//! `overrides`: a user's or a team's changes to the rules of packages that they do not own.

use style_engine::Action;
use style_package::yaml::{Map, Member, Node};
use style_package::{Override, Overrides, Package, Report};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{Vocabulary, suggest};

use crate::{Home, yaml_file};

const FORMAT: u32 = 1;
const INVALID: Code = Code::OverridesInvalid;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct OverrideFile(Vec<RuleOverride>);

#[derive(Debug, Clone, PartialEq)]
struct RuleOverride {
    package: String,
    rule: String,
    changes: Override,
    span: Span,
}

impl OverrideFile {
    pub fn of_user(home: &Home) -> Result<Self, Diagnostic> {
        Ok(yaml_file::read(&home.overrides_file(), INVALID, Self::interpret)?.unwrap_or_default())
    }

    /// The home's file has them under `overrides`, as a project's does, or at its top.
    fn interpret(report: &mut Report, root: &Node) -> Option<Self> {
        yaml_file::check_format_key(report, INVALID, root, FORMAT)?;
        let top = report.map_or_empty(root)?;
        if top.0.iter().any(|member| member.key.contains('/')) {
            return Self::read(report, &top.only(|key| key != "format"));
        }
        report.unknown_keys(INVALID, top, &["format", "overrides"]);
        Self::under_key(report, top)
    }

    pub(crate) fn under_key(report: &mut Report, top: &Map) -> Option<Self> {
        let Some(node) = top.get("overrides") else { return Some(Self::default()) };
        let overrides = report.map_or_empty(node)?;
        Self::read(report, overrides)
    }

    fn read(report: &mut Report, map: &Map) -> Option<Self> {
        map.0
            .iter()
            .map(|member| RuleOverride::read(report, member))
            .collect::<Option<_>>()
            .map(Self)
    }

    fn about<'a>(&'a self, package: &'a str) -> impl Iterator<Item = &'a RuleOverride> {
        self.0.iter().filter(move |entry| entry.package == package)
    }

    pub fn of(&self, package: &str) -> Overrides {
        self.about(package).map(|entry| (entry.rule.clone(), entry.changes.clone())).collect()
    }

    /// An error for each override of a rule that the package does not have.
    pub fn unknown_rules(&self, package: &Package) -> Vec<Diagnostic> {
        let ids: Vec<&str> = package.rules.iter().map(|rule| rule.id.as_str()).collect();
        let mut errors = Vec::new();
        for RuleOverride { package, rule, span, .. } in self.about(&package.header.name) {
            if !ids.contains(&rule.as_str()) {
                let error = Diagnostic::error(
                    Code::UnknownOverride,
                    format!("`{package}` has no rule `{rule}`"),
                );
                errors.push(error.help(suggest(rule, &ids)).at(span));
            }
        }
        errors
    }

    /// Only warnings: the package may be a teammate's own, or yet to be installed.
    pub fn unknown_packages(&self, known: &[&str]) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for RuleOverride { package, span, .. } in &self.0 {
            if !known.contains(&package.as_str()) {
                let message =
                    format!("there is no package `{package}` here, so this has no effect");
                let warning = Diagnostic::warning(Code::UnknownOverride, message);
                warnings.push(warning.help(suggest(package, known)).at(span));
            }
        }
        warnings
    }

    /// Adds the place of the rule's override to an error, which may well be that override's doing.
    pub fn annotate(&self, package: &str, mut diagnostic: Diagnostic) -> Diagnostic {
        let rule = diagnostic.rule.as_ref();
        if diagnostic.is_error()
            && let Some(entry) = self.about(package).find(|entry| rule == Some(&entry.rule))
        {
            let Span { file, line, .. } = &entry.span;
            diagnostic.message += &format!(" (the rule is overridden at {}:{line})", file.path);
        }
        diagnostic
    }
}

impl RuleOverride {
    fn read(report: &mut Report, Member { key, key_span, node }: &Member) -> Option<Self> {
        let Some((package, rule)) = key.split_once('/') else {
            report.error(INVALID, key_span, format!("expected PACKAGE/RULE, found `{key}`"));
            return None;
        };
        let keys = report.record_or_empty(node, &["enabled", "action", "paths"])?;
        if keys.0.is_empty() {
            let message = format!("the override of `{key}` changes nothing");
            let help = "give it `enabled`, `action` or `paths`, or remove it";
            report.error_with_help(INVALID, key_span, message, help);
            return None;
        }
        let changes = Override {
            enabled: keys.get("enabled").and_then(|node| report.boolean(node)),
            action: keys.get("action").and_then(|node| read_action(report, node)),
            paths: keys.get("paths").and_then(|node| report.scalars(node)),
        };
        Some(Self { package: package.into(), rule: rule.into(), changes, span: key_span.clone() })
    }
}

fn read_action(report: &mut Report, node: &Node) -> Option<Action> {
    let word = report.scalar(node)?;
    let action = Action::from_word(&word);
    if action.is_none() {
        let help = suggest(&word, &Action::words());
        report.error_with_help(INVALID, &node.span, format!("unknown action `{word}`"), help);
    }
    action
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<OverrideFile, Diagnostic> {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::stand_in(dir.path().into(), dir.path().into());
        std::fs::write(home.overrides_file(), text).unwrap();
        OverrideFile::of_user(&home)
    }

    #[test]
    fn overrides_stand_at_the_top_or_under_their_key() {
        let changes = Override {
            enabled: Some(false),
            action: Some(Action::Warn),
            paths: Some(vec!["src/".into()]),
        };
        for start in ["", "format: 1\n", "overrides:\n  "] {
            let file = read(&format!("{start}a/b: {{enabled: false, action: warn, paths: src/}}"))
                .unwrap();
            assert_eq!(file.of("a"), [("b".into(), changes.clone())].into());
            assert_eq!(file.unknown_packages(&["a"]), []);
            assert_eq!(file.unknown_packages(&["other"]).len(), 1);
        }
    }

    #[test]
    fn the_first_problem_is_reported() {
        for (text, message) in [
            ("overrides: {b: {enabled: false}}", "expected PACKAGE/RULE, found `b`"),
            ("a/b:", "the override of `a/b` changes nothing"),
            ("a/b: {enable: false, action: x}", "unknown key `enable`"),
            ("a/b: {action: shout}", "unknown action `shout`"),
            ("a/b: {enabled: [true]}", "expected `true` or `false`, found a list"),
            (
                "{format: 2, novel: 1}",
                "it has format 2, and this version of style reads up to 1; upgrade style",
            ),
            ("<<<<<<< ours\n", "the file has a merge conflict"),
        ] {
            let error = read(text).unwrap_err();
            assert_eq!((error.code, error.message.as_str()), (INVALID.into(), message));
        }
    }
}
