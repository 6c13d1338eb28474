//! `overrides`: a user's or a team's changes to the rules of packages that they do not own.

use style_engine::Action;
use style_package::yaml::{Map, Member, Node};
use style_package::yaml_writer::YamlStyle;
use style_package::{Override, Overrides, Package, Report, read_exception};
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

    /// Each override that has an `except`, by `package/rule`.
    pub fn exceptions(&self) -> impl Iterator<Item = (String, &Override)> {
        let with_except = self.0.iter().filter(|entry| entry.changes.except.is_some());
        with_except.map(|entry| (format!("{}/{}", entry.package, entry.rule), &entry.changes))
    }

    /// Without the overrides that only make an exception to one of these packages.
    pub fn without_exceptions_to(&self, packages: &[&str]) -> Self {
        let rest = self.0.iter().filter(|RuleOverride { package, changes, .. }| {
            !packages.contains(&package.as_str())
                || *changes != (Override { except: changes.except.clone(), ..Override::default() })
        });
        Self(rest.cloned().collect())
    }

    /// An error for each override of a rule that the package does not have.
    pub fn unknown_rules(&self, package: &Package) -> Vec<Diagnostic> {
        let ids: Vec<&str> = package.rules.iter().map(|rule| rule.id.as_str()).collect();
        let mut errors = Vec::new();
        for RuleOverride { package, rule, span, .. } in self.about(&package.header.name) {
            if !ids.contains(&rule.as_str()) && rule != Override::ALL_RULES {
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
        let keys = report.record_or_empty(node, &["enabled", "action", "paths", "except"])?;
        if keys.0.is_empty() {
            let message = format!("the override of `{key}` changes nothing");
            let help = "give it `enabled`, `action`, `paths` or `except`, or remove it";
            report.error_with_help(INVALID, key_span, message, help);
            return None;
        }
        let changes = Override {
            enabled: keys.get("enabled").and_then(|node| report.boolean(node)),
            action: keys.get("action").and_then(|node| read_action(report, node)),
            paths: keys.get("paths").and_then(|node| report.scalars(node)),
            except: keys
                .get("except")
                .filter(|node| read_exception(node, report).is_some())
                .map(Node::to_json),
        };
        if let (Some(paths), Some(node)) = (&changes.paths, keys.get("paths")) {
            check_paths(report, rule, paths, &node.span);
        }
        Some(Self { package: package.into(), rule: rule.into(), changes, span: key_span.clone() })
    }
}

fn check_paths(report: &mut Report, rule: &str, paths: &[String], span: &Span) {
    let excluded = Vec::from_iter(paths.iter().filter_map(|path| path.strip_prefix('!')));
    if !paths.is_empty() && excluded.len() == paths.len() {
        let message =
            "`paths` replaces the rule's list, so these would make it apply to every other file";
        let help =
            format!("write `except: {{paths: {}}}`", YamlStyle::Compact.flow(&excluded.into()));
        report.error_with_help(INVALID, span, message, help);
    } else if rule == Override::ALL_RULES {
        report.error_with_help(
            INVALID,
            span,
            "`paths` is for one rule",
            "name the rule, or use `except`",
        );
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
            except: None,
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
            (
                "a/b: {paths: ['!x']}",
                "`paths` replaces the rule's list, so these would make it apply to every other file",
            ),
            ("a/*: {paths: x}", "`paths` is for one rule"),
            ("a/b: {except: {}}", "an empty `except` would let everything off"),
            ("a/b: {except: {paths: [x, '!y']}}", "a pattern under `except` cannot start with `!`"),
            (
                "a/b: {except: {paths: x, flags: -f}}",
                "`except` has both `paths` and keys of a command",
            ),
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
