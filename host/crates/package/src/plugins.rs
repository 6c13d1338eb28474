//! A package's `plugins`, and the places that name one.

use style_engine::Predicate;
use style_engine::harness::Catalog;
use style_engine::plugin::{Binary, Grants, Plugin, PluginCode, PluginInspector, Role};
use style_text::diagnostic::{Code, Diagnostic};
use style_text::{is_identifier, list, suggest};

use super::files::normalize;
use super::report::{Report, SCHEMA};
use super::yaml::{Map, Node, Value};
use super::{Context, Files, template};

pub(super) struct Declared {
    pub plugin: Plugin,
    pub binary: Option<Binary>,
    /// Absent if it is faulty, or was examined when the snapshot was taken.
    roles: Option<Vec<Role>>,
}

pub(super) fn read(
    node: Option<&Node>,
    files: &mut Files,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Vec<Declared> {
    let mut all: Vec<Declared> = Vec::new();
    for item in node.map_or(&[][..], |node| report.list(node)) {
        let Some(declared) = declaration(item, files, catalog.examiner(), report) else {
            continue;
        };
        let id = &declared.plugin.id;
        if all.iter().any(|earlier| earlier.plugin.id == *id) {
            report.error(Code::DupId, &item.span, format!("the plugin id `{id}` is used twice"));
        }
        all.push(declared);
    }
    all
}

/// A faulty plugin is still declared, so that its rules draw no follow-on complaints.
fn declaration(
    item: &Node,
    files: &mut Files,
    examiner: Option<&dyn PluginInspector>,
    report: &mut Report,
) -> Option<Declared> {
    let keys = report.record(item, &["id", "path", "builtin", "sha256", "allow"])?;
    let id = report.required(SCHEMA, keys, "id", &item.span)?;
    let expected = "an id of up to 64 lower-case letters, digits and `_.-`";
    let id = report.shaped(Code::BadId, id, expected, |id| is_identifier(id, "_.-", 64, false))?;
    let mut grants = keys.get("allow").map_or(Grants::default(), |node| grants(node, report));
    let found = match (keys.get("path"), keys.get("builtin")) {
        (Some(path), None) => from_file(path, keys, files, report).map(|found| (found, path)),
        (None, Some(name)) => {
            report.forbid(SCHEMA, keys, &["sha256"], "is for a plugin with a `path`");
            let known = examiner.map(PluginInspector::builtins).unwrap_or_default();
            let chosen = report.choice(name, &Vec::from_iter(known.iter().map(|(name, _)| *name)));
            let needs = known.iter().filter(|(name, _)| Some(*name) == chosen);
            grants.read.extend(needs.flat_map(|(_, paths)| *paths).map(|path| (*path).into()));
            chosen.map(|chosen| ((PluginCode::Builtin(chosen.into()), None), name))
        }
        _ => {
            report.error(SCHEMA, &item.span, "a plugin needs either `path` or `builtin`");
            None
        }
    };
    grants.read.sort();
    grants.read.dedup();
    let roles = found.as_ref().filter(|_| !files.is_snapshot()).and_then(|((code, binary), at)| {
        report.ok(examiner?.roles_of(code, binary.as_ref()).map_err(|problem| problem.at(&at.span)))
    });
    let (code, binary) =
        found.map_or((PluginCode::Builtin(String::new()), None), |(found, _)| found);
    Some(Declared { plugin: Plugin { id: id.into(), code, grants }, binary, roles })
}

fn from_file(
    node: &Node,
    keys: &Map,
    files: &mut Files,
    report: &mut Report,
) -> Option<(PluginCode, Option<Binary>)> {
    let path = normalize(report.name(node)?, &node.span);
    let read = path.and_then(|path| files.read_plugin(&path).map_err(|why| why.at(&node.span)));
    let (digest, binary) = report.ok(read)?;
    if let Some(pin) = keys.get("sha256")
        && !report.text(pin)?.eq_ignore_ascii_case(&digest)
    {
        let message = format!("the file's SHA-256 is {digest}");
        let help = "if you trust the file as it is now, put that here";
        report.error_with_help(Code::PluginDigest, &pin.span, message, help);
        return None;
    }
    Some((PluginCode::Sha256(digest), binary))
}

fn grants(node: &Node, report: &mut Report) -> Grants {
    let keys = report.record(node, &["read", "state"]);
    let path = |item: &Node, report: &mut Report| {
        let is_plain =
            |path: &str| !path.is_empty() && !path.contains('*') && !path.starts_with('~');
        let expected = "a file or directory under the project's root, without wildcards";
        let path = report.shaped(SCHEMA, item, expected, is_plain)?;
        let escapes = |_| {
            Diagnostic::error(Code::PathEscape, format!("`{path}` may lead out of the project"))
                .help("use a relative path with no `..` or backslash")
                .at(&item.span)
        };
        report.ok(normalize(path, &item.span).map_err(escapes))
    };
    let items = keys.and_then(|keys| keys.get("read")).map_or(&[][..], Node::items);
    Grants {
        read: items.iter().filter_map(|item| path(item, report)).collect(),
        state: keys.and_then(|keys| report.boolean(keys.get("state")?)).unwrap_or(false),
    }
}

/// The plugin whose id this is, which has to play this role.
pub(super) fn named<'a>(
    node: &Node,
    role: Role,
    context: &Context<'a>,
    report: &mut Report,
) -> Option<&'a Declared> {
    let id = report.text(node)?;
    let Some(declared) = context.plugins.iter().find(|one| one.plugin.id == id) else {
        let ids: Vec<&str> = context.plugins.iter().map(|one| one.plugin.id.as_str()).collect();
        let help = if ids.is_empty() { "add it under `plugins`".into() } else { suggest(id, &ids) };
        let message = format!("the package declares no plugin `{id}`");
        report.error_with_help(Code::UnknownPlugin, &node.span, message, help);
        return None;
    };
    if let Some(own) = declared.roles.as_ref().filter(|own| !own.contains(&role)) {
        let message = format!("`{id}` is of the wrong world: it is a {}, not a {role}", list(own));
        report.error(Code::PluginWrongWorld, &node.span, message);
        return None;
    }
    Some(declared)
}

/// Even a faulty one is a condition, so that `{{predicate.message}}` draws no second complaint.
pub(super) fn predicate(
    id: &Node,
    with: Option<&Node>,
    context: &Context,
    report: &mut Report,
) -> Predicate {
    let declared = named(id, Role::Predicate, context, report);
    let arguments = match with {
        Some(node) => report.map(node).map(|_| with_settings(node, context, report).to_string()),
        None => Some("{}".into()),
    };
    if let (Some(Declared { plugin, roles: Some(_), .. }), Some(arguments), Some(examiner)) =
        (declared, &arguments, context.catalog.examiner())
    {
        let (name, span) = (&plugin.id, &with.unwrap_or(id).span);
        match examiner.objection(&plugin.code, arguments) {
            Ok(None) => {}
            Ok(Some(why)) => {
                report.error(Code::PluginWith, span, format!("the plugin `{name}` objects: {why}"))
            }
            Err(why) => {
                let message = format!("the plugin `{name}` failed to check `with`: {why}");
                report.error(Code::PluginFailed, span, message)
            }
        }
    }
    Predicate {
        plugin: id.as_text().unwrap_or_default().into(),
        arguments: arguments.unwrap_or_default(),
    }
}

fn with_settings(node: &Node, context: &Context, report: &mut Report) -> serde_json::Value {
    match &node.value {
        Value::Text(_) => template::expand_settings(node, context, report).into(),
        Value::List(items) => {
            items.iter().map(|item| with_settings(item, context, report)).collect()
        }
        Value::Map(Map(members)) => (members.iter())
            .map(|member| (member.key.clone(), with_settings(&member.node, context, report)))
            .collect(),
        _ => node.to_json(),
    }
}
