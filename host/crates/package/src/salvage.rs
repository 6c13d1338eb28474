//! What is left of an approved package that this version no longer accepts.

use style_engine::harness::Catalog;
use style_engine::{Action, Entry, Fail, Kind, Part, Template};
use style_text::Vocabulary;
use style_text::diagnostic::Diagnostic;

use crate::load::Parts;
use crate::{Files, Overrides, Package, Report, Rule, Settings, Snapshot, load};

/// The rules that are still valid stay as they are. A refusal that is not asks about all that its
/// target covers, or refuses it if it fails closed. The package's other invalid rules are left out.
pub fn salvage(
    name: &str,
    snapshot: &Snapshot,
    settings: &Settings,
    overrides: &Overrides,
    catalog: &dyn Catalog,
) -> Option<Package> {
    let mut files = Files::approved(snapshot.clone(), name);
    let mut report = Report::default();
    let parts = Parts::read(&mut files, settings, overrides, catalog, &mut report);
    let errors = report.into_diagnostics().into_iter().filter(Diagnostic::is_error);
    let invalid_ids: Vec<String> = errors.filter_map(|error| error.rule).collect();
    tracing::debug!(package = name, errors_in_rules = invalid_ids.len(), "salvaging a package");

    let mut package = blanket_stand_in(name, snapshot, catalog)?;
    let Some(parts) = parts else {
        return Some(package);
    };
    let has_every_rule = !parts.rules.is_empty()
        && invalid_ids.iter().all(|id| parts.rules.iter().any(|rule| rule.id == *id));
    if has_every_rule {
        package.rules.clear();
    }
    for rule in parts.rules {
        if !invalid_ids.contains(&rule.id) {
            package.rules.push(rule);
        } else if needs_stand_in(&rule) {
            package.rules.push(stand_in(rule, name));
        }
    }
    package.plugins = parts.plugins.into_iter().map(|declared| declared.plugin).collect();
    Some(package)
}

/// Has the stand-in for a rule that does not fail closed ask, and so yield to any real refusal.
/// Planning would have made a `block` of that where the harness cannot ask.
pub fn soften_stand_in(entry: &mut Entry) {
    if entry.rule.fail != Fail::Closed && entry.rule.body.0 == [Part::Text(reason(&entry.package))]
    {
        entry.rule.action = Action::Ask;
    }
}

fn needs_stand_in(rule: &Rule) -> bool {
    match rule.behaviour.fail {
        Fail::Closed => !rule.is_on_a_stop(),
        Fail::Ask => rule.behaviour.action.is_guard() && rule.events.contains(&Kind::ToolPre),
        Fail::Open => false,
    }
}

/// Refuses all that the rule's target covers.
fn stand_in(mut rule: Rule, package: &str) -> Rule {
    rule.behaviour.action = Action::Block;
    rule.behaviour.when.conditions.clear();
    rule.behaviour.body = Template(vec![Part::Text(reason(package))]);
    rule
}

fn reason(package: &str) -> String {
    format!(
        "style cannot check this, as its approved copy of {package} is no longer valid. The user can mend that with `style sync`."
    )
}

/// Stands for rules that cannot be read at all, by what their text seems to say.
fn blanket_stand_in(name: &str, snapshot: &Snapshot, catalog: &dyn Catalog) -> Option<Package> {
    let text: String = snapshot.texts().values().map(String::as_str).collect();
    let text = text.replace([' ', '"', '\''], "");
    let fails_closed = text.contains("fail:closed");
    let has_guard = Action::ALL
        .iter()
        .any(|action| action.is_guard() && text.contains(&format!("action:{action}")));
    let mut rule = serde_json::json!({
        "id": "invalid", "target": "tool", "tool": "*", "action": "block", "text": reason(name),
        "enabled": fails_closed || has_guard,
    });
    if fails_closed {
        rule["fail"] = "closed".into();
    }
    let manifest = serde_json::json!({
        "spec": "style/v0.3", "name": name, "version": "0.0.0", "description": name, "rules": [rule],
    });
    let files = Files::in_memory([(Files::MANIFEST.into(), manifest.to_string())].into());
    load(files, &Settings::new(), catalog).0
}
