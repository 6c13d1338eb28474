//! A rule's scopes as our targets.

use super::globs;
use super::scope::Scope;
use super::trigger::Trigger;
use crate::conditions::{any, one_or_list, test};
use crate::converted::Part;
use crate::distinct;
use crate::notes::Notes;

const WRITERS: [&str; 2] = ["edit", "write"];

/// oh-my-pi's other tools that have a category here.
const CATEGORIES: [(&str, &str); 7] = [
    ("grep", "search"),
    ("glob", "search"),
    ("find", "search"),
    ("search", "search"),
    ("web_search", "search"),
    ("fetch", "fetch"),
    ("task", "task"),
];

/// Every category but those of the shell and of writes, which have rules of their own.
const OTHER_CATEGORIES: [&str; 6] = ["file.read", "search", "fetch", "task", "mcp", "other"];

pub(super) struct TargetMapper<'a> {
    pub trigger: &'a Trigger,
    pub scope: &'a Scope,
    /// Some path of the call must also match one of these.
    pub globs: &'a [String],
    pub notes: &'a mut Notes,
}

impl TargetMapper<'_> {
    pub(super) fn calls(&mut self) -> Vec<Part> {
        let mut parts = Vec::from_iter(self.writes());
        // AST patterns see only written text.
        if !self.trigger.has_regex() {
            return parts;
        }
        parts.extend(self.shell());
        if self.watches_every_call() {
            let others = Part::new("tools", "tool").with("tool", &OTHER_CATEGORIES[..]);
            parts.push(others.when(self.trigger.on(&["tool.input"])));
            return parts;
        }
        parts.extend(self.reads());
        if self.scope.tools.iter().any(|tool| tool.name.is_none()) {
            self.notes.change(
                "of the tools that name a path, only those that read or write it are watched",
            );
        }
        let names = self.scope.tools.iter().filter_map(|tool| tool.name.as_deref());
        let others =
            distinct(names.filter(|name| !["edit", "write", "read", "bash"].contains(name)));
        parts.extend(others.into_iter().map(|name| self.other(name)));
        parts
    }

    pub(super) fn words(&mut self) -> Option<Part> {
        let mut fields = Vec::new();
        if self.scope.text {
            fields.push("assistant.text");
        }
        if self.scope.thinking {
            fields.push("assistant.thinking");
        }
        if fields.is_empty() || !self.trigger.has_regex() {
            return None;
        }
        if !self.globs.is_empty() {
            self.notes
                .remark("the model's words are not watched: with `globs`, they never matched");
            return None;
        }
        self.notes.change(
            "the model's words are checked at its next tool call or stop, not as they stream",
        );
        let said_anything = any(fields.iter().map(|field| test(field, "regex", ".")).collect());
        Some(Part::new("words", "assistant").when(self.trigger.on(&fields).or(said_anything)))
    }

    fn watches_every_call(&self) -> bool {
        self.globs.is_empty()
            && self.scope.tools.iter().any(|tool| tool.name.is_none() && tool.glob.is_none())
    }

    /// The globs under which the tools are watched: `None` if they are not, and none if always.
    fn globs_of(&self, names: &[&str]) -> Option<Vec<String>> {
        let mut globs = Vec::new();
        for tool in &self.scope.tools {
            if tool.name.as_deref().is_none_or(|name| names.contains(&name)) {
                let Some(glob) = &tool.glob else { return Some(Vec::new()) };
                globs.push(glob.clone());
            }
        }
        globs.sort();
        globs.dedup();
        if globs.is_empty() { None } else { Some(globs) }
    }

    fn writes(&mut self) -> Option<Part> {
        let tool_globs = self.globs_of(&WRITERS)?;
        if self.globs_of(&["edit"]) != self.globs_of(&["write"]) {
            self.notes.change("edits and whole writes are not told apart");
        }
        for regex in self.trigger.regexes.iter().filter(|regex| looks_like_a_path(regex)) {
            self.notes.remark(format!(
                "`{regex}` reads like a path, but a write is matched on its new text alone, as in oh-my-pi; `paths` matches the file"
            ));
        }
        let part = self.on_files("write", &tool_globs).when(self.trigger.on_written_text());
        Some(if self.trigger.needs_no_text() {
            part.with("access", &["create", "modify"][..])
        } else {
            part
        })
    }

    fn reads(&mut self) -> Option<Part> {
        let tool_globs = self.globs_of(&["read"])?;
        let condition = self.trigger.on_argument("file.path", self.notes);
        Some(self.on_files("read", &tool_globs).with("access", "read").when(condition))
    }

    fn on_files(&mut self, label: &str, tool_globs: &[String]) -> Part {
        let mut part = Part::new(label, "file");
        for list in [tool_globs, self.globs].into_iter().filter(|list| !list.is_empty()) {
            let paths = globs::translate(list, self.notes);
            let patterns = one_or_list(&paths.patterns);
            part = if part.keys.contains_key("paths") {
                part.when([test("file.path", "glob", patterns)])
            } else {
                part.with("paths", patterns)
            };
            part = part.when(paths.narrowing);
        }
        part
    }

    fn shell(&mut self) -> Option<Part> {
        if !self.globs_of(&["bash"])?.is_empty() || !self.globs.is_empty() {
            if self.scope.tools.iter().any(|tool| tool.name.as_deref() == Some("bash")) {
                self.notes.change(
                    "`bash` is not watched: a glob needs a path argument, so it never matched",
                );
            }
            return None;
        }
        let condition = self.trigger.on_argument("tool.input.command", self.notes);
        Some(Part::new("shell", "tool").with("tool", "shell").when(condition))
    }

    fn other(&mut self, name: &str) -> Part {
        let part = Part::new(name, "tool");
        let mut part = match CATEGORIES.iter().find(|(tool, _)| *tool == name) {
            Some((_, category)) => {
                self.notes.change(format!("`{name}` became the category `{category}`, whose tools may name their arguments otherwise"));
                part.with("tool", *category)
            }
            None => {
                self.notes.change(format!(
                    "the tool `{name}` is matched by name; check that your harness has it"
                ));
                part.with("names", name)
            }
        };
        let tool_globs = self.globs_of(&[name]).unwrap_or_default();
        for list in [&tool_globs, self.globs].into_iter().filter(|list| !list.is_empty()) {
            let patterns = one_or_list(&globs::translate(list, self.notes).patterns);
            part = part.when([test("tool.input.path", "glob", patterns)]);
        }
        part.when(self.trigger.on(&["tool.input"]))
    }
}

/// As `\.sql$`, `^src/` and `migrations/.*\.rb` do.
fn looks_like_a_path(regex: &str) -> bool {
    let body = regex.trim_start_matches("(?i)");
    let ending = body.rsplit_once(r"\.").unwrap_or_default().1;
    let extension = ending.trim_end_matches('$').trim_start_matches("(?:").trim_matches(['(', ')']);
    let is_extension = !extension.is_empty()
        && extension.split('|').all(|choice| {
            choice.len() <= 6 && choice.chars().all(|c| c.is_ascii_alphanumeric() || c == '?')
        });
    let has_code = body.contains([' ', '"', '\'', '=', ';'])
        || body.contains(r"\s")
        || body.contains(r"\(")
        || body.contains("//");
    let starts_with_folder = body.starts_with("(^|/)")
        || body
            .strip_prefix('^')
            .is_some_and(|rest| rest.contains('/') && !rest.starts_with(['#', '/', '<']));
    !has_code
        && (starts_with_folder || (is_extension && (ending.ends_with('$') || body.contains('/'))))
}
