//! The package's own keys.

use std::collections::BTreeMap;

use style_engine::harness::Catalog;
use style_text::diagnostic::{Code, Diagnostic, Severity, Span};
use style_text::{is_identifier, is_package_name, suggest};

use super::report::{Report, SCHEMA};
use super::yaml::{Map, Node};
use super::{Budget, Header, Setting, Settings};

pub(crate) const KEYS: &[&str] = &[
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

/// Always gives a header, so that the rules can be checked too.
pub(crate) fn read(
    map: &Map,
    span: &Span,
    given: &Settings,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Header {
    let mut required = |code, key, expected, is_valid: fn(&str) -> bool| {
        let node = report.required(code, map, key, span);
        node.and_then(|node| report.shaped(code, node, expected, is_valid))
            .unwrap_or_default()
            .to_owned()
    };
    required(Code::InvalidSpec, "spec", "`style/v0.3`", |spec| spec == SPEC);
    let name = required(
        Code::BadName,
        "name",
        "up to 64 lower-case letters, digits and hyphens",
        is_package_name,
    );
    let version = required(Code::BadVersion, "version", "a version such as `1.0.0`", |version| {
        semver::Version::parse(version).is_ok()
    });
    let description =
        required(SCHEMA, "description", "a description", |text| !text.trim().is_empty());
    for author in map.get("authors").map_or(&[][..], Node::items) {
        report.text(author);
    }
    let requires =
        map.get("requires").and_then(|node| report.record(node, &["runtime", "harness"]));
    let runtime = requires.and_then(|requires| requires.get("runtime"));
    Header {
        name,
        version,
        description,
        priority: report.priority(map).unwrap_or(50.0),
        runtime: runtime.and_then(|node| Some((requirement(report, node)?, node.span.clone()))),
        harness_versions: per_harness(
            requires.and_then(|r| r.get("harness")),
            catalog,
            report,
            requirement,
        ),
        settings: map.get("settings").map_or(Vec::new(), |node| settings(node, given, report)),
        recommends: per_harness(map.get("recommends"), catalog, report, |report, node| {
            report.map(node).map(|_| node.to_json())
        }),
        budget: budget(map.get("budget"), report),
        span: map.get("name").map_or(span, |name| &name.span).clone(),
    }
}

impl Header {
    pub fn check_setting_names(&self, given: &Settings) -> Result<(), Diagnostic> {
        let declared: Vec<&str> =
            self.settings.iter().map(|setting| setting.name.as_str()).collect();
        match given.keys().find(|name| !declared.contains(&name.as_str())) {
            Some(name) => Err(Diagnostic::error(
                Code::UnknownSetting,
                format!("`{}` has no setting `{name}`", self.name),
            )
            .help(suggest(name, &declared))),
            None => Ok(()),
        }
    }

    /// The settings that have neither a default nor a value.
    pub fn missing_settings(&self) -> Vec<Diagnostic> {
        let missing = self.settings.iter().filter(|setting| setting.value.is_none());
        let report = |Setting { name, description, .. }: &Setting| {
            let purpose = description.as_ref().map_or(String::new(), |text| format!(" ({text})"));
            Diagnostic::error(
                Code::MissingSetting,
                format!("`{}` needs a value for the setting `{name}`{purpose}", self.name),
            )
            .help(format!("pass --set {name}=VALUE"))
        };
        missing.map(report).collect()
    }
}

pub(crate) fn defaults(map: &Map, report: &mut Report) -> Map {
    let Some(defaults) = map.get("defaults").and_then(|node| report.map(node)) else {
        return Map::default();
    };
    report.unknown_keys(Code::DefaultsField, defaults, DEFAULTABLE);
    defaults.only(|key| DEFAULTABLE.contains(&key))
}

fn per_harness<T>(
    node: Option<&Node>,
    catalog: &dyn Catalog,
    report: &mut Report,
    read: impl Fn(&mut Report, &Node) -> Option<T>,
) -> BTreeMap<String, T> {
    let mut values = BTreeMap::new();
    for member in node.and_then(|node| report.map(node)).map_or(&[][..], |map| &map.0) {
        match (catalog.find(&member.key), read(report, &member.node)) {
            (Some(manifest), Some(value)) => drop(values.insert(manifest.id.clone(), value)),
            (Some(_), None) => {}
            (None, _) => report.warning(
                Code::UnknownHarness,
                &member.key_span,
                format!("there is no codec for `{}` here, so this has no effect", member.key),
            ),
        }
    }
    values
}

fn requirement(report: &mut Report, node: &Node) -> Option<semver::Comparator> {
    let parse = |text: &str| {
        let operator = if text.trim().starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
        let comparator = semver::Comparator::parse(&format!("{operator}{}", text.trim())).ok();
        comparator.filter(|_| !text.contains('*'))
    };
    let expected = "a version after one of = >= > <= < ^ ~";
    parse(report.shaped(SCHEMA, node, expected, |text| parse(text).is_some())?)
}

fn settings(node: &Node, given: &Settings, report: &mut Report) -> Vec<Setting> {
    let mut settings: Vec<Setting> = Vec::new();
    for item in report.list(node) {
        let Some(map) = report.map(item) else {
            continue;
        };
        report.forbid(
            Code::SensitiveReserved,
            map,
            &["sensitive"],
            "is reserved: settings are stored as plain text",
        );
        report.unknown_keys(
            SCHEMA,
            &map.only(|key| key != "sensitive"),
            &["name", "description", "default"],
        );
        let mut text = |key| map.get(key).and_then(|node| report.text(node)).map(String::from);
        let (description, default) = (text("description"), text("default"));
        let Some(node) = report.required(SCHEMA, map, "name", &item.span) else {
            continue;
        };
        let is_name = |name: &str| is_identifier(name.trim_start_matches('_'), "_-.", 128, true);
        let Some(name) =
            report.shaped(SCHEMA, node, "a name of letters, digits, `_`, `-` and `.`", is_name)
        else {
            continue;
        };
        if settings.iter().any(|setting| setting.name == name) {
            report.error(SCHEMA, &node.span, format!("the setting `{name}` is declared twice"));
        }
        settings.push(Setting {
            name: name.into(),
            description,
            value: given.get(name).cloned().or(default),
        });
    }
    settings
}

fn budget(node: Option<&Node>, report: &mut Report) -> Budget {
    let map =
        node.and_then(|node| report.record(node, &["per_rule", "per_event", "always_on", "on"]));
    let get = |key| map.and_then(|map| map.get(key));
    let mut tokens = |key, default| {
        get(key).and_then(|node| report.integer(SCHEMA, node, 0..=u32::MAX)).unwrap_or(default)
    };
    Budget {
        per_rule: tokens("per_rule", 400),
        per_event: tokens("per_event", 1200),
        always_on: tokens("always_on", 600),
        severity: match get("on").and_then(|node| report.choice(node, &["warn", "error"])) {
            Some("error") => Severity::Error,
            _ => Severity::Warning,
        },
    }
}
