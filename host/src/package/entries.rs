//! Finds a package's rules in its files, and merges each one's keys by precedence.

use std::collections::HashSet;
use std::sync::Arc;

use super::files::normalize;
use super::plugins::{self, Declared};
use super::report::{Report, SCHEMA, is_identifier};
use super::rule::{self, Draft};
use super::yaml::{self, Map, Node, Value};
use super::{Context, Files, Header, NativeHook, Overrides, Rule, Settings, header, native};
use crate::diagnostic::{Diagnostic, SourceFile, Span};
use crate::engine::Pattern;
use crate::harness::Catalog;

/// Keys that say where a rule's body is, rather than what the rule does.
const BODY_KEYS: &[&str] = &["from", "file", "text"];

pub(super) struct Parts {
    pub header: Header,
    pub rules: Vec<Rule>,
    pub native_hooks: Vec<NativeHook>,
    pub plugins: Vec<Declared>,
}

pub(super) fn read(
    files: &mut Files,
    settings: &Settings,
    overrides: &Overrides,
    catalog: &dyn Catalog,
    report: &mut Report,
) -> Option<Parts> {
    let (start, map, body) = report.ok(read_main(files))?;
    let header = header::read(&map, &start, settings, catalog, report);
    let plugins = plugins::read(map.get("plugins"), files, catalog, report);
    let context = Context { header: &header, catalog, plugins: &plugins };
    let defaults = header::defaults(&map, report);
    let mut reader = Reader { files, report, ids: HashSet::new() };
    let (drafts, native_entries) = match body {
        Some(body) => (reader.single_file(&map, body, &header).into_iter().collect(), Vec::new()),
        None => reader.manifest(&map, &start),
    };

    let mut rules = Vec::new();
    for mut draft in drafts {
        reader.enter(&draft.id, &draft.span);
        draft.keys = defaults.under(&draft.keys);
        if let Some(changes) = overrides.get(&draft.id) {
            draft.keys = changes.laid_over(&draft);
        }
        rules.extend(rule::read(&draft, &context, reader.report));
    }
    let mut native_hooks = Vec::new();
    for (keys, span) in native_entries {
        reader.report.rule = None;
        let (id, span) = reader.id_of(keys, span, "bad-id");
        reader.enter(&id, &span);
        native_hooks.push(native::read(id, keys, span, &context, reader.report));
    }
    Some(Parts { header, rules, native_hooks, plugins })
}

/// The name that the package gives itself, without checking the rest.
pub fn name_of(files: &mut Files) -> Option<String> {
    let (_, keys, _) = read_main(files).ok()?;
    Some(keys.get("name")?.as_text()?.into())
}

/// The main file's start, its keys, and its body if it is a single file.
fn read_main(files: &mut Files) -> Result<(Span, Map, Option<Node>), Diagnostic> {
    let main = files.read_main()?;
    let start = Span::start_of(&main);
    match files.is_single_file() {
        true => front_matter(&main).map(|(keys, body)| (start, keys, Some(body))),
        false => Ok((start, mapping(yaml::parse(&main, main.text.len())?)?, None)),
    }
}

type Entry<'m> = (&'m Map, &'m Span);

struct Reader<'a> {
    files: &'a mut Files,
    report: &'a mut Report,
    ids: HashSet<String>,
}

impl Reader<'_> {
    fn single_file(&mut self, map: &Map, body: Node, header: &Header) -> Option<Draft> {
        let unavailable = [BODY_KEYS, &["rules", "native_hooks"]].concat();
        self.report.forbid(SCHEMA, map, &unavailable, "is not allowed in a single-file package");
        self.report.unknown_keys(SCHEMA, map, &[header::KEYS, rule::KEYS, BODY_KEYS].concat());
        Some(self.draft(map, &header.name, &header.span, Some(body)))
    }

    fn manifest<'m>(&mut self, map: &'m Map, start: &Span) -> (Vec<Draft>, Vec<Entry<'m>>) {
        self.report.unknown_keys(SCHEMA, map, header::KEYS);
        let is_empty = |key| map.get(key).is_none_or(|node| node.items().is_empty());
        if is_empty("rules") && is_empty("native_hooks") {
            self.report.error(
                "invalid-package",
                start,
                "the package has no `rules` and no `native_hooks`",
            );
        }
        let (rule_files, problems) = self.files.rule_files();
        problems.into_iter().for_each(|problem| self.report.add(problem));
        let mut unused: HashSet<&String> = rule_files.iter().collect();
        let mut drafts = Vec::new();
        for (keys, span) in self.entries(map, "rules") {
            self.report.rule = keys.get("id").and_then(Node::as_text).map(String::from);
            self.report.unknown_keys(SCHEMA, keys, &[rule::KEYS, BODY_KEYS].concat());
            let Some(from) = keys.get("from") else {
                drafts.push(self.inline(keys, span));
                continue;
            };
            self.report.forbid(
                "from-and-inline",
                keys,
                &["id", "file", "text"],
                "cannot stand beside `from`",
            );
            self.report.forbid(
                "override-target",
                keys,
                &["target"],
                "belongs in the rule's own file",
            );
            let overrides = keys.only(|key| key != "id" && key != "target");
            for path in self.expand(from, &rule_files) {
                unused.remove(&path);
                drafts.extend(self.rule_file(&path, &overrides, &from.span));
            }
        }
        self.report.rule = None;
        for path in unused {
            let message = format!("no `from` names `{path}`, so it is not loaded");
            self.report.warning("undeclared-rule-file", &self.files.start_of(path), message);
        }
        (drafts, self.entries(map, "native_hooks"))
    }

    fn entries<'m>(&mut self, map: &'m Map, key: &str) -> Vec<Entry<'m>> {
        let items = map.get(key).and_then(|node| match &node.value {
            Value::List(items) => Some(items),
            _ => self.report.wrong_type("invalid-package", node, "a list"),
        });
        let entry = |item: &'m Node| match &item.value {
            Value::Map(keys) => Some((keys, &item.span)),
            _ => self.report.wrong_type("invalid-package", item, "a mapping"),
        };
        items.into_iter().flatten().filter_map(entry).collect()
    }

    fn inline(&mut self, keys: &Map, span: &Span) -> Draft {
        let (id, span) = self.id_of(keys, span, "inline-missing-id");
        let body = match (keys.get("text"), keys.get("file")) {
            (Some(text), None) => self.report.text(text).map(|_| text.clone()),
            (None, Some(file)) => self.body_file(file),
            (text, _) => {
                let which = if text.is_some() { "not both" } else { "and has neither" };
                self.report.error(
                    "file-and-text",
                    &span,
                    format!("a rule needs `text` or `file`, {which}"),
                );
                None
            }
        };
        Draft { id, span, keys: keys.clone(), body }
    }

    fn body_file(&mut self, node: &Node) -> Option<Node> {
        let path = self.path(node)?;
        if path.starts_with("rules/") {
            let message = format!("`{path}` is under `rules/`, which is for whole rules");
            self.report.error_with_help(
                "file-into-rules",
                &node.span,
                message,
                "use `from`, or move the file",
            );
            return None;
        }
        let file = self.report.ok(self.files.read(&path, &node.span))?;
        if front_matter_end(&file.text).is_some() {
            let help = "move it under `rules/` and use `from`";
            self.report.error_with_help(
                "body-has-frontmatter",
                &Span::start_of(&file),
                "a `file` is a bare body, with no front matter",
                help,
            );
            return None;
        }
        Some(body_from(&file, 0))
    }

    fn path(&mut self, node: &Node) -> Option<String> {
        let path = self.report.name(node)?;
        self.report.ok(normalize(path, &node.span))
    }

    /// The files that a `from` names.
    fn expand(&mut self, from: &Node, rule_files: &[String]) -> Vec<String> {
        let Some(path) = self.path(from) else {
            return Vec::new();
        };
        let is_glob = path.contains(['*', '?', '[']);
        let expanded = match Pattern::glob(&path, false) {
            Err(why) if is_glob => Err(("bad-glob", format!("`{path}`: {why}"))),
            _ if !path.starts_with("rules/") || !(is_glob || path.ends_with(".md")) => {
                Err((SCHEMA, format!("`from` names `.md` files under `rules/`, not `{path}`")))
            }
            Ok(glob) if is_glob => {
                let matching = rule_files.iter().filter(|file| glob.is_match(file) == Ok(true));
                Some(matching.cloned().collect::<Vec<_>>())
                    .filter(|paths| !paths.is_empty())
                    .ok_or(("file-not-found", format!("`{path}` matches no rule file")))
            }
            _ => Ok(vec![path]),
        };
        expanded.unwrap_or_else(|(code, message)| {
            self.report.error(code, &from.span, message);
            Vec::new()
        })
    }

    fn rule_file(&mut self, path: &str, overrides: &Map, named_at: &Span) -> Option<Draft> {
        let default_id = path.strip_prefix("rules/")?.strip_suffix(".md")?;
        self.report.rule = Some(default_id.into());
        let file = self.report.ok(self.files.read(path, named_at))?;
        let (keys, body) = self.report.ok(front_matter(&file))?;
        let package_keys: Vec<&str> =
            header::KEYS.iter().copied().filter(|key| *key != "priority").collect();
        self.report.forbid(
            "rule-file-pkg-field",
            &keys,
            &package_keys,
            "belongs in STYLE.yaml, not in a rule file",
        );
        self.report.unknown_keys(
            SCHEMA,
            &keys.only(|key| !package_keys.contains(&key)),
            rule::KEYS,
        );
        Some(self.draft(&keys.under(overrides), default_id, &Span::start_of(&file), Some(body)))
    }

    /// A rule whose id has a default.
    fn draft(&mut self, keys: &Map, default_id: &str, span: &Span, body: Option<Node>) -> Draft {
        let (id, span) = match keys.has("id") {
            true => self.id_of(keys, span, "bad-id"),
            false => (default_id.into(), span.clone()),
        };
        Draft { id, span, keys: keys.clone(), body }
    }

    /// The id and its place. It is empty if it is missing, which has then been reported.
    fn id_of(&mut self, keys: &Map, owner: &Span, code_if_missing: &str) -> (String, Span) {
        let Some(node) = self.report.required(code_if_missing, keys, "id", owner) else {
            return (String::new(), owner.clone());
        };
        let id = self.report.shaped("bad-id", node, "an id", |id| !id.is_empty());
        (id.unwrap_or_default().into(), node.span.clone())
    }

    /// Checks an id, and attributes what follows to it.
    fn enter(&mut self, id: &str, span: &Span) {
        self.report.rule = Some(id.to_owned()).filter(|id| !id.is_empty());
        if id.is_empty() {
            return;
        }
        if !is_identifier(id, "_./-", 128, false) {
            let help = "use up to 128 lower-case letters, digits and `_./-`, starting with a letter or digit";
            self.report.error_with_help("bad-id", span, format!("`{id}` is not a valid id"), help);
        } else if !self.ids.insert(id.into()) {
            self.report.error("dup-id", span, format!("the id `{id}` is used twice"));
        }
    }
}

fn mapping(node: Node) -> Result<Map, Diagnostic> {
    let found = node.type_name();
    match node.value {
        Value::Map(map) => Ok(map),
        _ => Err(Diagnostic::error("invalid-yaml", format!("expected a mapping, found {found}"))
            .at(&node.span)),
    }
}

/// Where the closing `---` line starts and ends.
fn front_matter_end(text: &str) -> Option<(usize, usize)> {
    let mut lines = text.split_inclusive('\n');
    let mut offset = lines.next().filter(|line| line.trim_end() == "---")?.len();
    lines.find_map(|line| {
        offset += line.len();
        (line.trim_end() == "---").then_some((offset - line.len(), offset))
    })
}

fn front_matter(file: &Arc<SourceFile>) -> Result<(Map, Node), Diagnostic> {
    let (yaml_end, body_start) = front_matter_end(&file.text).ok_or_else(|| {
        let message = "the file must start with front matter between two `---` lines";
        Diagnostic::error("invalid-frontmatter", message).at(&Span::start_of(file))
    })?;
    let node = yaml::parse(file, yaml_end)?;
    let keys = if matches!(node.value, Value::Null) { Map::default() } else { mapping(node)? };
    Ok((keys, body_from(file, body_start)))
}

/// The text from `offset` on, without leading blank lines and trailing space.
fn body_from(file: &Arc<SourceFile>, offset: usize) -> Node {
    let blank = file.text[offset..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
    let start = offset + blank.map(str::len).sum::<usize>();
    Node {
        value: Value::Text(file.text[start..].trim_end().into()),
        span: Span::at_offset(file, start),
    }
}
