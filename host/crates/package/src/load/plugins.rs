//! Reads a package's `plugins`, and the places that name one.

use style_engine::Predicate;
use style_engine::harness::Catalog;
use style_engine::plugin::{Binary, Grants, Plugin, PluginCode, PluginInspector, Role, is_sha256};
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::{is_identifier, list, suggest};

use super::{Context, settings};
use crate::files::{PluginFile, path_inside};
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};
use crate::{Files, Header, Report};

pub(crate) struct DeclaredPlugin {
    pub plugin: Plugin,
    pub binary: Option<Binary>,
    /// Absent if it is faulty, or was examined when the snapshot was taken.
    roles: Option<Vec<Role>>,
}

/// The code that a `path` or a `builtin` leads to.
struct Component<'n> {
    code: PluginCode,
    binary: Option<Binary>,
    /// The paths that a built-in plugin has to read in order to work.
    reads: &'static [&'static str],
    named_at: &'n Span,
}

pub(super) fn read(
    node: Option<&Node>,
    header: &Header,
    files: &mut Files,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Vec<DeclaredPlugin> {
    let Some(node) = node else {
        return Vec::new();
    };
    let mut plugins: Vec<DeclaredPlugin> = Vec::new();
    for item in report.list(node) {
        let mut reader = PluginReader { header, files, inspector: catalog.examiner(), report };
        let Some(declared) = reader.declaration(item) else {
            continue;
        };
        let id = &declared.plugin.id;
        if plugins.iter().any(|earlier| earlier.plugin.id == *id) {
            report.error(Code::DupId, &item.span, format!("the plugin id `{id}` is used twice"));
        }
        plugins.push(declared);
    }
    plugins
}

struct PluginReader<'a> {
    header: &'a Header,
    files: &'a mut Files,
    inspector: Option<&'a dyn PluginInspector>,
    report: &'a mut Report,
}

impl PluginReader<'_> {
    /// A faulty plugin is still declared, so that its rules draw no follow-on complaints.
    fn declaration(&mut self, item: &Node) -> Option<DeclaredPlugin> {
        let keys =
            self.report.record(item, &["id", "path", "source", "builtin", "sha256", "allow"])?;
        let id = self.id(keys, &item.span)?;
        let mut grants = grants(keys, self.header, self.report);
        let (code, binary, roles) = match self.component(keys, &item.span) {
            Some(component) => {
                grants.read.extend(component.reads.iter().copied().map(String::from));
                let roles = self.roles_of(&component);
                if roles.is_some() {
                    self.warn_of_missing_grants(&component, &grants);
                }
                (component.code, component.binary, roles)
            }
            None => (PluginCode::Builtin(String::new()), None, None),
        };
        grants.read.sort();
        grants.read.dedup();
        Some(DeclaredPlugin { plugin: Plugin { id, code, grants }, binary, roles })
    }

    fn id(&mut self, keys: &Map, owner: &Span) -> Option<String> {
        let node = self.report.required(SCHEMA, keys, "id", owner)?;
        let expected = "an id of up to 64 lower-case letters, digits and `_.-`";
        let id = self
            .report
            .shaped(Code::BadId, node, expected, |id| is_identifier(id, "_.-", 64, false));
        id.map(String::from)
    }

    fn component<'n>(&mut self, keys: &'n Map, owner: &Span) -> Option<Component<'n>> {
        match ["path", "source", "builtin"].map(|key| keys.get(key)) {
            [Some(path), None, None] => self.file(path, keys.get("sha256")),
            [None, Some(source), None] => {
                let Some(pin) = keys.get("sha256") else {
                    let help = "`style plugin inspect SOURCE` prints it";
                    self.report.error_with_help(
                        SCHEMA,
                        owner,
                        "a `source` needs its `sha256`",
                        help,
                    );
                    return None;
                };
                self.fetched(source, pin)
            }
            [None, None, Some(name)] => {
                self.report.forbid(SCHEMA, keys, &["sha256"], "is for a plugin with a `path`");
                self.builtin(name)
            }
            _ => {
                self.report.error(
                    SCHEMA,
                    owner,
                    "a plugin needs one of `path`, `source` and `builtin`",
                );
                None
            }
        }
    }

    fn fetched<'n>(&mut self, node: &'n Node, pin: &Node) -> Option<Component<'n>> {
        let source =
            self.report.shaped(SCHEMA, node, "git+URL//FILE", |text| text.starts_with("git+"))?;
        let digest = self.report.parsed(SCHEMA, pin, "64 hex digits", digest_in)?;
        let mut binary = None;
        if let Some(inspector) = self.inspector.filter(|_| self.files.is_on_disk()) {
            let fetched = inspector.fetch(source, &digest);
            binary = self.report.ok(fetched.map_err(|problem| problem.at(&node.span)))?;
        }
        if let Some(binary) = &binary {
            self.check_pin(
                pin,
                &binary.digest,
                "add `?ref=` and the commit that has the pinned file; or ",
            )?;
        }
        self.files.note_fetched_plugin(&digest);
        Some(Component {
            code: PluginCode::Sha256(digest),
            binary,
            reads: &[],
            named_at: &node.span,
        })
    }

    fn check_pin(&mut self, pin: &Node, digest: &str, other_fix: &str) -> Option<()> {
        if digest_in(self.report.text(pin)?).as_deref() == Some(digest) {
            return Some(());
        }
        let message = format!("the file's SHA-256 is {digest}");
        let help = format!("{other_fix}if you trust the file as it is now, put that here");
        self.report.error_with_help(Code::PluginDigest, &pin.span, message, help);
        None
    }

    fn warn_of_missing_grants(&mut self, component: &Component, grants: &Grants) {
        let (Some(inspector), Some(binary)) = (self.inspector, &component.binary) else { return };
        let imports = inspector.imports_of(binary);
        for (import, is_granted, grant) in [
            ("state", grants.state, "state: true"),
            ("files", !grants.read.is_empty(), "read: [PATH]"),
        ] {
            if !is_granted && imports.iter().any(|imported| imported == import) {
                let message = format!(
                    "the plugin uses {import}, and will fail when it does, as it is granted none"
                );
                let warning = Diagnostic::warning(Code::PluginUngranted, message);
                self.report
                    .add(warning.help(format!("add `allow: {{{grant}}}`")).at(component.named_at));
            }
        }
    }

    fn file<'n>(&mut self, node: &'n Node, pin: Option<&Node>) -> Option<Component<'n>> {
        let path = self.report.name(node)?;
        let path = self.report.ok(path_inside("package", path, &node.span))?;
        let read = self.files.read_plugin(&path, &node.span).map_err(|error| {
            match error.code == Code::FileNotFound {
                true => error.help("`style plugin build` makes it; commit it with the package"),
                false => error,
            }
        });
        let PluginFile { digest, binary } = self.report.ok(read)?;
        if let Some(pin) = pin {
            self.check_pin(pin, &digest, "")?;
        }
        let code = PluginCode::Sha256(digest);
        Some(Component { code, binary, reads: &[], named_at: &node.span })
    }

    fn builtin<'n>(&mut self, node: &'n Node) -> Option<Component<'n>> {
        let builtins = self.inspector.map(PluginInspector::builtins).unwrap_or_default();
        let names: Vec<&str> = builtins.iter().map(|(name, _)| *name).collect();
        let chosen = self.report.choice(node, &names)?;
        let (_, reads) = builtins.into_iter().find(|(name, _)| *name == chosen)?;
        let code = PluginCode::Builtin(chosen.into());
        Some(Component { code, binary: None, reads, named_at: &node.span })
    }

    fn roles_of(&mut self, component: &Component) -> Option<Vec<Role>> {
        let is_unfetched =
            component.binary.is_none() && matches!(component.code, PluginCode::Sha256(_));
        if !self.files.is_on_disk() || is_unfetched {
            return None;
        }
        let roles = self.inspector?.roles_of(&component.code, component.binary.as_ref());
        self.report.ok(roles.map_err(|problem| problem.at(component.named_at)))
    }
}

/// With or without the `sha256:` that a preview shows.
fn digest_in(text: &str) -> Option<String> {
    let digits = text.strip_prefix("sha256:").unwrap_or(text);
    is_sha256(digits).then(|| digits.to_lowercase())
}

fn grants(plugin_keys: &Map, header: &Header, report: &mut Report) -> Grants {
    let keys = report.record_at(plugin_keys, "allow", &["read", "state"]);
    Grants {
        read: keys
            .items("read")
            .iter()
            .filter_map(|item| readable_path(item, header, report))
            .collect(),
        state: report.boolean_at(keys, "state").unwrap_or(false),
    }
}

fn readable_path(written: &Node, header: &Header, report: &mut Report) -> Option<String> {
    let value = Value::Text(settings::expand(written, header, report)?);
    let node = &Node { value, span: written.span.clone() };
    let expected = "a file or directory under the project's root, without wildcards";
    let path = report.shaped(SCHEMA, node, expected, |path| {
        !path.is_empty() && !path.contains('*') && !path.starts_with('~')
    })?;
    report.ok(path_inside("project", path, &node.span))
}

/// The plugin whose id this is, which has to play this role.
pub(super) fn named<'a>(
    node: &Node,
    role: Role,
    context: &Context<'a>,
    report: &mut Report,
) -> Option<&'a DeclaredPlugin> {
    let id = report.text(node)?;
    let Some(declared) = context.plugins.iter().find(|declared| declared.plugin.id == id) else {
        let ids: Vec<&str> = context.plugins.iter().map(|other| other.plugin.id.as_str()).collect();
        let help = if ids.is_empty() { "add it under `plugins`".into() } else { suggest(id, &ids) };
        let message = format!("the package declares no plugin `{id}`");
        report.error_with_help(Code::UnknownPlugin, &node.span, message, help);
        return None;
    };
    if let Some(roles) = &declared.roles
        && !roles.contains(&role)
    {
        let roles = list(roles);
        let message = format!("`{id}` is of the wrong world: it is a {roles}, not a {role}");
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
    let arguments = arguments(with, context.header, report);
    if let Some(DeclaredPlugin { plugin, roles: Some(_), .. }) = declared
        && let Some(arguments) = &arguments
        && let Some(inspector) = context.catalog.examiner()
    {
        let (name, span) = (&plugin.id, &with.unwrap_or(id).span);
        match inspector.objection(&plugin.code, arguments) {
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

/// A predicate's `with`, as the text of a JSON object.
fn arguments(with: Option<&Node>, header: &Header, report: &mut Report) -> Option<String> {
    let Some(node) = with else {
        return Some("{}".into());
    };
    report.map(node)?;
    Some(with_settings(node, header, report).to_string())
}

fn with_settings(node: &Node, header: &Header, report: &mut Report) -> serde_json::Value {
    match &node.value {
        Value::Text(_) => settings::expand(node, header, report).into(),
        Value::List(items) => {
            items.iter().map(|item| with_settings(item, header, report)).collect()
        }
        Value::Map(Map(members)) => members
            .iter()
            .map(|member| (member.key.clone(), with_settings(&member.node, header, report)))
            .collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => node.to_json(),
    }
}
