//! What is left of an approved package that this version no longer accepts.

use style_engine::harness::Catalog;
use style_engine::{Action, Entry, Fail, Kind, Part, Template};

use super::{Files, Overrides, Package, Report, Settings, Snapshot, load, parts};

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
    let parts = parts::read(&mut files, settings, overrides, catalog, &mut report);
    let errors: Vec<_> =
        report.into_diagnostics().into_iter().filter(|one| one.is_error()).collect();
    let mut package = stand_in(name, snapshot, catalog)?;
    let Some(parts) = parts else {
        return Some(package);
    };
    let is_read = |id: &String| parts.rules.iter().any(|rule| rule.id == *id);
    if !parts.rules.is_empty() && errors.iter().all(|error| error.rule.as_ref().is_none_or(is_read))
    {
        package.rules.clear();
    }
    for mut rule in parts.rules {
        if errors.iter().any(|error| error.rule.as_ref() == Some(&rule.id)) {
            let behaviour = &mut rule.behaviour;
            let is_before_call = rule.points.contains(&Kind::ToolPre);
            let stands_in = match behaviour.fail {
                Fail::Closed => !rule.points.iter().any(|point| point.is_stop()),
                Fail::Ask => behaviour.action.is_guard() && is_before_call,
                Fail::Open => false,
            };
            if !stands_in {
                continue;
            }
            behaviour.action = Action::Block;
            behaviour.when.conditions.clear();
            behaviour.body = Template(vec![Part::Text(reason(name))]);
        }
        package.rules.push(rule);
    }
    package.plugins = parts.plugins.into_iter().map(|one| one.plugin).collect();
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

fn reason(name: &str) -> String {
    format!(
        "style cannot check this, as its approved copy of {name} is no longer valid. The user can mend that with `style sync`."
    )
}

/// Stands for rules that cannot be read at all, by what their text seems to say.
fn stand_in(name: &str, snapshot: &Snapshot, catalog: &dyn Catalog) -> Option<Package> {
    let text: String = snapshot.texts().values().flat_map(|text| text.chars()).collect();
    let text = text.replace([' ', '"', '\''], "");
    let says = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let refuses = says(&["fail:closed", "action:block", "action:ask", "action:interrupt"]);
    let mut rule = serde_json::json!({
        "id": "invalid", "target": "tool", "tool": "*", "action": "block", "text": reason(name),
        "enabled": refuses,
    });
    if says(&["fail:closed"]) {
        rule["fail"] = "closed".into();
    }
    let manifest = serde_json::json!({
        "spec": "style/v0.3", "name": name, "version": "0.0.0", "description": name, "rules": [rule],
    });
    let files = Files::in_memory([(Files::MANIFEST.into(), manifest.to_string())].into());
    load(files, &Settings::new(), catalog).0
}
