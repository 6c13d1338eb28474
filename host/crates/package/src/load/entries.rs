//! Finds a package's rules and native hooks in its files, and gives each its id.

use std::collections::HashSet;

use style_engine::Pattern;
use style_text::diagnostic::{Code, Diagnostic, Span};
use style_text::is_identifier;

use super::draft::{Draft, RULE_KEYS};
use super::{front_matter, header};
use crate::files::{markdown_stem, path_inside};
use crate::report::SCHEMA;
use crate::yaml::{Map, Node, Value};
use crate::{Files, Header, Report};

/// Keys that say where a rule's body is, rather than what the rule does.
const BODY_KEYS: &[&str] = &["from", "file", "text"];

const MAX_ENTRIES: usize = 10_000;
const MAX_TEXT_MIB: usize = 32;

/// An item of `rules` or `native_hooks`.
pub(super) struct ListEntry<'m> {
    pub keys: &'m Map,
    pub span: &'m Span,
}

#[derive(Default)]
pub(super) struct Entries<'m> {
    pub rules: Vec<Draft>,
    pub native_hooks: Vec<ListEntry<'m>>,
}

impl Entries<'_> {
    fn count(&self) -> usize {
        self.rules.len() + self.native_hooks.len()
    }
}

pub(super) struct EntryReader<'a> {
    files: &'a mut Files,
    pub report: &'a mut Report,
    ids: HashSet<String>,
}

impl<'a> EntryReader<'a> {
    pub(super) fn new(files: &'a mut Files, report: &'a mut Report) -> Self {
        Self { files, report, ids: HashSet::new() }
    }

    pub(super) fn single_file<'m>(
        &mut self,
        map: &Map,
        body: Node,
        header: &Header,
    ) -> Entries<'m> {
        let unavailable = [BODY_KEYS, &["rules", "native_hooks"]].concat();
        self.report.forbid(SCHEMA, map, &unavailable, "is not allowed in a single-file package");
        self.report.unknown_keys(SCHEMA, map, &[header::KEYS, RULE_KEYS, BODY_KEYS].concat());
        let rule = self.draft(map.clone(), &header.name, &header.span, body);
        Entries { rules: vec![rule], native_hooks: Vec::new() }
    }

    /// `None` if the package is too large.
    pub(super) fn manifest<'m>(&mut self, map: &'m Map, start: &Span) -> Option<Entries<'m>> {
        self.report.unknown_keys(SCHEMA, map, header::KEYS);
        if map.items("rules").is_empty() && map.items("native_hooks").is_empty() {
            let message = "the package has no `rules` and no `native_hooks`";
            self.report.error(Code::InvalidPackage, start, message);
        }
        let rule_files = self.files.rule_files(self.report);
        let mut unused: HashSet<&String> = rule_files.iter().collect();
        let mut found = Entries { rules: Vec::new(), native_hooks: self.list(map, "native_hooks") };
        self.check_size(found.count(), start)?;
        for ListEntry { keys, span } in self.list(map, "rules") {
            self.check_size(found.count() + 1, span)?;
            self.report.rule = keys.get("id").and_then(Node::as_text).map(String::from);
            self.report.unknown_keys(SCHEMA, keys, &[RULE_KEYS, BODY_KEYS].concat());
            let Some(from) = keys.get("from") else {
                found.rules.push(self.inline(keys, span));
                continue;
            };
            let overrides = self.keys_beside_from(keys);
            let paths = self.paths_named_by(from, &rule_files);
            let count = found.count() + paths.len();
            for path in paths {
                self.check_size(count, span)?;
                unused.remove(&path);
                found.rules.extend(self.rule_file(&path, &overrides, &from.span));
            }
        }
        self.report.rule = None;
        for path in unused {
            let message = format!("no `from` names `{path}`, so it is not loaded");
            self.report.warning(Code::UndeclaredRuleFile, &self.files.start_of(path), message);
        }
        Some(found)
    }

    /// The id and its place. It is empty if it is missing, which has then been reported.
    pub(super) fn id_of(
        &mut self,
        keys: &Map,
        owner: &Span,
        code_if_missing: Code,
    ) -> (String, Span) {
        let Some(node) = self.report.required(code_if_missing, keys, "id", owner) else {
            return (String::new(), owner.clone());
        };
        let id = self.report.shaped(Code::BadId, node, "an id", |id| !id.is_empty());
        (id.unwrap_or_default().into(), node.span.clone())
    }

    /// Checks an id, and attributes what follows to it.
    pub(super) fn enter(&mut self, id: &str, span: &Span) {
        if id.is_empty() {
            self.report.rule = None;
            return;
        }
        self.report.rule = Some(id.into());
        if !is_identifier(id, "_./-", 128, false) {
            let message = format!("`{id}` is not a valid id");
            let help = "use up to 128 lower-case letters, digits and `_./-`, starting with a letter or digit";
            self.report.error_with_help(Code::BadId, span, message, help);
        } else if !self.ids.insert(id.into()) {
            self.report.error(Code::DupId, span, format!("the id `{id}` is used twice"));
        }
    }

    /// Comes before each rule is read, so that a package that is too large is refused quickly.
    fn check_size(&mut self, entries: usize, at: &Span) -> Option<()> {
        let limit = if entries > MAX_ENTRIES {
            format!("{MAX_ENTRIES} rules and native hooks")
        } else if self.files.text_read > MAX_TEXT_MIB << 20 {
            format!("{MAX_TEXT_MIB} MiB of text")
        } else {
            return Some(());
        };
        self.report.rule = None;
        let message = format!("the package has more than {limit}");
        self.report.error_with_help(Code::PackageTooLarge, at, message, "split it into several");
        None
    }

    fn list<'m>(&mut self, map: &'m Map, key: &str) -> Vec<ListEntry<'m>> {
        let Some(node) = map.get(key) else {
            return Vec::new();
        };
        let Value::List(items) = &node.value else {
            return self
                .report
                .wrong_type(Code::InvalidPackage, node, "a list")
                .unwrap_or_default();
        };
        let entries = items.iter().filter_map(|item| match &item.value {
            Value::Map(keys) => Some(ListEntry { keys, span: &item.span }),
            _ => self.report.wrong_type(Code::InvalidPackage, item, "a mapping"),
        });
        entries.collect()
    }

    fn inline(&mut self, keys: &Map, span: &Span) -> Draft {
        let (id, span) = self.id_of(keys, span, Code::InlineMissingId);
        let body = match (keys.get("text"), keys.get("file")) {
            (Some(text), None) => self.report.text(text).map(|_| text.clone()),
            (None, Some(file)) => self.body_file(file),
            (Some(_), Some(_)) => {
                self.report.error(
                    Code::FileAndText,
                    &span,
                    "a rule needs `text` or `file`, not both",
                );
                None
            }
            (None, None) => None,
        };
        Draft { id, span, keys: keys.clone(), body }
    }

    fn body_file(&mut self, node: &Node) -> Option<Node> {
        let path = self.path(node)?;
        if path.starts_with("rules/") {
            let message = format!("`{path}` is under `rules/`, which is for whole rules");
            let help = "use `from`, or move the file";
            self.report.error_with_help(Code::FileIntoRules, &node.span, message, help);
            return None;
        }
        let file = self.report.ok(self.files.read(&path, &node.span))?;
        if front_matter::is_in(&file.text) {
            let start = Span::start_of(&file);
            let message = "a `file` is a bare body, with no front matter";
            let help = "move it under `rules/` and use `from`";
            self.report.error_with_help(Code::BodyHasFrontmatter, &start, message, help);
            return None;
        }
        Some(front_matter::body_from(&file, 0))
    }

    fn path(&mut self, node: &Node) -> Option<String> {
        let path = self.report.name(node)?;
        self.report.ok(path_inside("package", path, &node.span))
    }

    /// The keys that an entry lays over those of its rule files.
    fn keys_beside_from(&mut self, keys: &Map) -> Map {
        let inline_keys = ["id", "file", "text"];
        self.report.forbid(Code::FromAndInline, keys, &inline_keys, "cannot stand beside `from`");
        self.report.forbid(
            Code::OverrideTarget,
            keys,
            &["target"],
            "belongs in the rule's own file",
        );
        keys.without(&["id", "target"])
    }

    fn paths_named_by(&mut self, from: &Node, rule_files: &[String]) -> Vec<String> {
        let Some(path) = self.path(from) else {
            return Vec::new();
        };
        let paths = expand_from(path, rule_files).map_err(|problem| problem.at(&from.span));
        self.report.ok(paths).unwrap_or_default()
    }

    fn rule_file(&mut self, path: &str, overrides: &Map, named_at: &Span) -> Option<Draft> {
        let default_id = markdown_stem(path.strip_prefix("rules/")?)?;
        self.report.rule = Some(default_id.into());
        let file = self.report.ok(self.files.read(path, named_at))?;
        let (keys, body) = self.report.ok(front_matter::split(&file))?;
        let package_keys: Vec<&str> =
            header::KEYS.iter().copied().filter(|key| *key != "priority").collect();
        let why = "belongs in STYLE.yaml, not in a rule file";
        self.report.forbid(Code::RuleFilePkgField, &keys, &package_keys, why);
        self.report.unknown_keys(SCHEMA, &keys.without(&package_keys), RULE_KEYS);
        Some(self.draft(keys.under(overrides), default_id, &Span::start_of(&file), body))
    }

    /// A rule whose id has a default.
    fn draft(&mut self, keys: Map, default_id: &str, span: &Span, body: Node) -> Draft {
        let (id, span) = if keys.has("id") {
            self.id_of(&keys, span, Code::BadId)
        } else {
            (default_id.into(), span.clone())
        };
        Draft { id, span, keys, body: Some(body) }
    }
}

/// The files that a `from` names, by a path or by a glob.
fn expand_from(path: String, rule_files: &[String]) -> Result<Vec<String>, Diagnostic> {
    let glob = if path.contains(['*', '?', '[']) {
        let glob = Pattern::glob(&path, false);
        Some(glob.map_err(|why| Diagnostic::error(Code::BadGlob, format!("`{path}`: {why}")))?)
    } else {
        None
    };
    if !path.starts_with("rules/") || (glob.is_none() && markdown_stem(&path).is_none()) {
        let message = format!("`from` names `.md` files under `rules/`, not `{path}`");
        return Err(Diagnostic::error(SCHEMA, message));
    }
    let Some(glob) = glob else {
        return Ok(vec![path]);
    };
    let matching = rule_files.iter().filter(|file| {
        let usual = format!("{}.md", markdown_stem(file).unwrap_or(file));
        glob.is_match(file) == Ok(true) || glob.is_match(&usual) == Ok(true)
    });
    let paths: Vec<String> = matching.cloned().collect();
    if paths.is_empty() {
        let message = format!("`{path}` matches no rule file");
        return Err(Diagnostic::error(Code::FileNotFound, message));
    }
    Ok(paths)
}
