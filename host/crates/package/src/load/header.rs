//! Reads the package's own keys.

use std::collections::BTreeMap;

use style_engine::harness::Catalog;
use style_text::diagnostic::{Code, Severity, Span};
use style_text::{is_identifier, is_package_name, vocabulary};

use super::command;
use crate::report::SCHEMA;
use crate::yaml::{Map, Node};
use crate::{Budget, Header, Report, Setting, Settings};

pub(super) const KEYS: &[&str] = &[
    "spec",
    "name",
    "version",
    "description",
    "authors",
    "priority",
    "requires",
    "settings",
    "recommends",
    "budget",
    "defaults",
    "wrappers",
    "cite",
    "plugins",
    "rules",
    "native_hooks",
];

const DEFAULTABLE: &[&str] = &[
    "action",
    "at",
    "repeat",
    "fail",
    "refresh",
    "reinject_on_compact",
    "sources",
    "fallback",
    "priority",
    "max_tokens",
];

const SPEC: &str = "style/v0.3";

/// A key that every package has, and whose value is a string.
struct RequiredKey {
    key: &'static str,
    code: Code,
    expected: &'static str,
    is_valid: fn(&str) -> bool,
}

const REQUIRED: [RequiredKey; 4] = [
    RequiredKey {
        key: "spec",
        code: Code::InvalidSpec,
        expected: "`style/v0.3`",
        is_valid: |spec| spec == SPEC,
    },
    RequiredKey {
        key: "name",
        code: Code::BadName,
        expected: "up to 64 lower-case letters, digits and hyphens",
        is_valid: is_package_name,
    },
    RequiredKey {
        key: "version",
        code: Code::BadVersion,
        expected: "a version such as `1.0.0`",
        is_valid: |version| semver::Version::parse(version).is_ok(),
    },
    RequiredKey {
        key: "description",
        code: SCHEMA,
        expected: "a description",
        is_valid: |text| !text.trim().is_empty(),
    },
];

impl RequiredKey {
    fn read(&self, map: &Map, owner: &Span, report: &mut Report) -> Option<String> {
        let node = report.required(self.code, map, self.key, owner)?;
        report.shaped(self.code, node, self.expected, self.is_valid).map(String::from)
    }
}

vocabulary! {
    /// The values of `budget.on`.
    enum OverBudget {
        Warn = "warn",
        Error = "error",
    }
}

/// Always gives a header, so that the rules can be checked too.
pub(super) fn read(
    map: &Map,
    start: &Span,
    given: &Settings,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Header {
    let [_spec, name, version, description] =
        REQUIRED.map(|key| key.read(map, start, report).unwrap_or_default());
    for author in map.items("authors") {
        report.text(author);
    }
    let requires = report.record_at(map, "requires", &["runtime", "harness"]);
    let runtime = requires.get("runtime");
    Header {
        name,
        version,
        description,
        priority: report.priority(map).unwrap_or(50.0),
        runtime: runtime.and_then(|node| Some((requirement(report, node)?, node.span.clone()))),
        harness_versions: per_harness(requires, "harness", catalog, report, requirement),
        settings: settings(map, given, report),
        recommends: per_harness(map, "recommends", catalog, report, recommendation),
        budget: budget(map, report),
        cites: report.boolean_at(map, "cite").unwrap_or(false),
        wrappers: command::words_at(map, "wrappers", report),
        span: map.get("name").map_or(start, |name| &name.span).clone(),
    }
}

pub(super) fn defaults(map: &Map, report: &mut Report) -> Map {
    let defaults = report.map_at(map, "defaults");
    report.unknown_keys(Code::DefaultsField, defaults, DEFAULTABLE);
    defaults.only(|key| DEFAULTABLE.contains(&key))
}

/// The mapping under `key`, whose own keys name harnesses.
fn per_harness<T>(
    map: &Map,
    key: &str,
    catalog: &dyn Catalog,
    report: &mut Report,
    read: fn(&mut Report, &Node) -> Option<T>,
) -> BTreeMap<String, T> {
    let mut values = BTreeMap::new();
    for member in &report.map_at(map, key).0 {
        let value = read(report, &member.node);
        let Some(manifest) = catalog.find(&member.key) else {
            let message =
                format!("there is no codec for `{}` here, so this has no effect", member.key);
            report.warning(Code::UnknownHarness, &member.key_span, message);
            continue;
        };
        if let Some(value) = value {
            values.insert(manifest.id.clone(), value);
        }
    }
    values
}

fn recommendation(report: &mut Report, node: &Node) -> Option<serde_json::Value> {
    report.map(node)?;
    Some(node.to_json())
}

fn requirement(report: &mut Report, node: &Node) -> Option<semver::Comparator> {
    report.parsed(SCHEMA, node, "a version after one of = >= > <= < ^ ~", parse_requirement)
}

/// A bare version is an exact one, unlike in Cargo.
fn parse_requirement(text: &str) -> Option<semver::Comparator> {
    if text.contains('*') {
        return None;
    }
    let text = text.trim();
    let operator = if text.starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
    semver::Comparator::parse(&format!("{operator}{text}")).ok()
}

fn settings(map: &Map, given: &Settings, report: &mut Report) -> Vec<Setting> {
    let mut settings = Vec::new();
    for item in report.list_at(map, "settings") {
        if let Some(setting) = setting(item, &settings, given, report) {
            settings.push(setting);
        }
    }
    settings
}

fn setting(
    item: &Node,
    earlier: &[Setting],
    given: &Settings,
    report: &mut Report,
) -> Option<Setting> {
    let map = report.map(item)?;
    let why = "is reserved: settings are stored as plain text";
    report.forbid(Code::SensitiveReserved, map, &["sensitive"], why);
    report.unknown_keys(SCHEMA, &map.without(&["sensitive"]), &["name", "description", "default"]);
    let description = report.text_at(map, "description");
    let default = report.text_at(map, "default");
    let node = report.required(SCHEMA, map, "name", &item.span)?;
    let expected = "a name of letters, digits, `_`, `-` and `.`";
    let name = report.shaped(SCHEMA, node, expected, is_setting_name)?;
    if earlier.iter().any(|setting| setting.name == name) {
        report.error(SCHEMA, &node.span, format!("the setting `{name}` is declared twice"));
    }
    Some(Setting { name: name.into(), description, value: given.get(name).cloned().or(default) })
}

fn is_setting_name(name: &str) -> bool {
    is_identifier(name.trim_start_matches('_'), "_-.", 128, true)
}

fn budget(map: &Map, report: &mut Report) -> Budget {
    let keys = report.record_at(map, "budget", &["per_rule", "per_event", "always_on", "on"]);
    Budget {
        per_rule: report.integer_at(SCHEMA, keys, "per_rule", 0..=u32::MAX).unwrap_or(400),
        per_event: report.integer_at(SCHEMA, keys, "per_event", 0..=u32::MAX).unwrap_or(1200),
        always_on: report.integer_at(SCHEMA, keys, "always_on", 0..=u32::MAX).unwrap_or(600),
        severity: match report.word_at(keys, "on") {
            Some(OverBudget::Error) => Severity::Error,
            Some(OverBudget::Warn) | None => Severity::Warning,
        },
    }
}
