//! Finds a package's rules and native hooks in its files, and gives each its id.

use std::collections::HashSet;

use style_engine::Pattern;
use style_text::diagnostic::{Code, Span};
use style_text::is_identifier;

use super::files::normalize;
use super::report::{Report, SCHEMA};
use super::rule::Draft;
use super::yaml::{Map, Node, Value};
use super::{Files, Header, front_matter, header, rule};

/// Keys that say where a rule's body is, rather than what the rule does.
const BODY_KEYS: &[&str] = &["from", "file", "text"];

const MAX_ENTRIES: usize = 10_000;
const MAX_TEXT_MIB: usize = 32;

type Entry<'m> = (&'m Map, &'m Span);

pub(crate) struct EntryReader<'a> {
    files: &'a mut Files,
    pub report: &'a mut Report,
    ids: HashSet<String>,
}

impl<'a> EntryReader<'a> {
    pub(crate) fn new(files: &'a mut Files, report: &'a mut Report) -> Self {
        Self { files, report, ids: HashSet::new() }
    }

    pub(crate) fn single_file(&mut self, map: &Map, body: Node, header: &Header) -> Option<Draft> {
        let unavailable = [BODY_KEYS, &["rules", "native_hooks"]].concat();
        self.report.forbid(SCHEMA, map, &unavailable, "is not allowed in a single-file package");
        self.report.unknown_keys(SCHEMA, map, &[header::KEYS, rule::KEYS, BODY_KEYS].concat());
        Some(self.draft(map, &header.name, &header.span, Some(body)))
    }

    pub(crate) fn manifest<'m>(
        &mut self,
        map: &'m Map,
        start: &Span,
    ) -> (Vec<Draft>, Vec<Entry<'m>>) {
        self.report.unknown_keys(SCHEMA, map, header::KEYS);
        let is_empty = |key| map.get(key).is_none_or(|node| node.items().is_empty());
        if is_empty("rules") && is_empty("native_hooks") {
            self.report.error(
                Code::InvalidPackage,
                start,
                "the package has no `rules` and no `native_hooks`",
            );
        }
        let (rule_files, problems) = self.files.rule_files();
        problems.into_iter().for_each(|problem| self.report.add(problem));
        let mut unused: HashSet<&String> = rule_files.iter().collect();
        let hooks = self.entries(map, "native_hooks");
        if !self.has_room(hooks.len(), start) {
            return Default::default();
        }
        let mut drafts = Vec::new();
        for (keys, span) in self.entries(map, "rules") {
            if !self.has_room(hooks.len() + drafts.len() + 1, span) {
                return Default::default();
            }
            self.report.rule = keys.get("id").and_then(Node::as_text).map(String::from);
            self.report.unknown_keys(SCHEMA, keys, &[rule::KEYS, BODY_KEYS].concat());
            let Some(from) = keys.get("from") else {
                drafts.push(self.inline(keys, span));
                continue;
            };
            self.report.forbid(
                Code::FromAndInline,
                keys,
                &["id", "file", "text"],
                "cannot stand beside `from`",
            );
            self.report.forbid(
                Code::OverrideTarget,
                keys,
                &["target"],
                "belongs in the rule's own file",
            );
            let overrides = keys.only(|key| key != "id" && key != "target");
            let paths = self.expand(from, &rule_files);
            let count = hooks.len() + drafts.len() + paths.len();
            for path in paths {
                if !self.has_room(count, span) {
                    return Default::default();
                }
                unused.remove(&path);
                drafts.extend(self.rule_file(&path, &overrides, &from.span));
            }
        }
        self.report.rule = None;
        for path in unused {
            let message = format!("no `from` names `{path}`, so it is not loaded");
            self.report.warning(Code::UndeclaredRuleFile, &self.files.start_of(path), message);
        }
        (drafts, hooks)
    }

    /// Asked before each rule is read, so that a package that is too large is refused quickly.
    fn has_room(&mut self, entries: usize, at: &Span) -> bool {
        let excess = match () {
            () if entries > MAX_ENTRIES => format!("{MAX_ENTRIES} rules and native hooks"),
            () if self.files.text_read > MAX_TEXT_MIB << 20 => {
                format!("{MAX_TEXT_MIB} MiB of text")
            }
            () => return true,
        };
        self.report.rule = None;
        let message = format!("the package has more than {excess}");
        self.report.error_with_help(Code::PackageTooLarge, at, message, "split it into several");
        false
    }

    fn entries<'m>(&mut self, map: &'m Map, key: &str) -> Vec<Entry<'m>> {
        let items = map.get(key).and_then(|node| match &node.value {
            Value::List(items) => Some(items),
            _ => self.report.wrong_type(Code::InvalidPackage, node, "a list"),
        });
        let entry = |item: &'m Node| match &item.value {
            Value::Map(keys) => Some((keys, &item.span)),
            _ => self.report.wrong_type(Code::InvalidPackage, item, "a mapping"),
        };
        items.into_iter().flatten().filter_map(entry).collect()
    }

    fn inline(&mut self, keys: &Map, span: &Span) -> Draft {
        let (id, span) = self.id_of(keys, span, Code::InlineMissingId);
        let body = match (keys.get("text"), keys.get("file")) {
            (Some(text), None) => self.report.text(text).map(|_| text.clone()),
            (None, Some(file)) => self.body_file(file),
            (text, _) => {
                let which = if text.is_some() { "not both" } else { "and has neither" };
                self.report.error(
                    Code::FileAndText,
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
                Code::FileIntoRules,
                &node.span,
                message,
                "use `from`, or move the file",
            );
            return None;
        }
        let file = self.report.ok(self.files.read(&path, &node.span))?;
        if front_matter::end_in(&file.text).is_some() {
            let help = "move it under `rules/` and use `from`";
            self.report.error_with_help(
                Code::BodyHasFrontmatter,
                &Span::start_of(&file),
                "a `file` is a bare body, with no front matter",
                help,
            );
            return None;
        }
        Some(front_matter::body_from(&file, 0))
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
            Err(why) if is_glob => Err((Code::BadGlob, format!("`{path}`: {why}"))),
            _ if !path.starts_with("rules/") || !(is_glob || path.ends_with(".md")) => {
                Err((SCHEMA, format!("`from` names `.md` files under `rules/`, not `{path}`")))
            }
            Ok(glob) if is_glob => {
                let matching = rule_files.iter().filter(|file| glob.is_match(file) == Ok(true));
                Some(matching.cloned().collect::<Vec<_>>())
                    .filter(|paths| !paths.is_empty())
                    .ok_or((Code::FileNotFound, format!("`{path}` matches no rule file")))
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
        let (keys, body) = self.report.ok(front_matter::split(&file))?;
        let package_keys: Vec<&str> =
            header::KEYS.iter().copied().filter(|key| *key != "priority").collect();
        self.report.forbid(
            Code::RuleFilePkgField,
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
            true => self.id_of(keys, span, Code::BadId),
            false => (default_id.into(), span.clone()),
        };
        Draft { id, span, keys: keys.clone(), body }
    }

    /// The id and its place. It is empty if it is missing, which has then been reported.
    pub(crate) fn id_of(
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
    pub(crate) fn enter(&mut self, id: &str, span: &Span) {
        self.report.rule = Some(id.to_owned()).filter(|id| !id.is_empty());
        if id.is_empty() {
            return;
        }
        if !is_identifier(id, "_./-", 128, false) {
            let help = "use up to 128 lower-case letters, digits and `_./-`, starting with a letter or digit";
            self.report.error_with_help(
                Code::BadId,
                span,
                format!("`{id}` is not a valid id"),
                help,
            );
        } else if !self.ids.insert(id.into()) {
            self.report.error(Code::DupId, span, format!("the id `{id}` is used twice"));
        }
    }
}
