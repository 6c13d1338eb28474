//! What sets a rule off: any one of its regexes or AST patterns.

use serde_json::Value;
use style_engine::{AstPattern, Pattern};
use style_text::head;

use super::front_matter::Document;
use super::globs;
use crate::draft::{Notes, any, test};
use crate::regex;

#[derive(Default)]
pub(super) struct Trigger {
    pub regexes: Vec<String>,
    pub ast: Vec<String>,
    /// Conditions that stand for scopes.
    pub shorthand: Vec<String>,
    /// Everything in scope matches.
    pub is_always: bool,
    /// Why each pattern that is left out is.
    pub faults: Vec<String>,
}

impl Trigger {
    pub(super) fn read(document: &Document, notes: &mut Notes) -> Self {
        let keys = ["condition", "ttsr_trigger", "ttsrTrigger"];
        let key = keys.into_iter().find(|key| document.get(key).is_some()).unwrap_or(keys[0]);
        let (shorthand, sources): (Vec<_>, Vec<_>) =
            document.strings(key, notes).into_iter().partition(|one| globs::is_shorthand(one));
        let is_always = sources.is_empty() && !shorthand.is_empty();
        let mut trigger = Self { shorthand, is_always, ..Self::default() };
        for source in sources {
            if source.contains('\u{8}') {
                notes.change(r"between double quotes, YAML made a backspace of `\b`; here it is a word boundary");
            }
            match regex::from_javascript(&source.replace('\u{8}', r"\b"), notes) {
                Ok(regex) if regex == ".*" => trigger.is_always = true,
                Ok(regex) => trigger.regexes.push(anchored_if_whole(regex)),
                Err(why) => trigger.faults.push(why),
            }
        }
        for source in document.strings("astCondition", notes) {
            match AstPattern::new(&source) {
                Ok(_) => trigger.ast.push(source),
                Err(why) => trigger
                    .faults
                    .push(format!("`{}` is not a usable AST pattern: {why}", head(&source, 80))),
            }
        }
        trigger
    }

    pub(super) fn is_usable(&self) -> bool {
        self.has_regex() || !self.ast.is_empty()
    }

    pub(super) fn has_regex(&self) -> bool {
        self.is_always || !self.regexes.is_empty()
    }

    /// Whether it holds for a call that adds no text, such as a deletion.
    pub(super) fn needs_no_text(&self) -> bool {
        let matches_nothing =
            |regex: &String| Pattern::regex(regex).is_ok_and(|one| one.is_match("") == Ok(true));
        self.is_always || self.regexes.iter().any(matches_nothing)
    }

    pub(super) fn on_written_text(&self) -> Option<Value> {
        let regexes = self.regexes.iter().map(|regex| test("file.added", "regex", regex.as_str()));
        let ast = self.ast.iter().map(|pattern| test("file.added", "ast", pattern.as_str()));
        any(regexes.chain(ast).collect()).filter(|_| !self.is_always)
    }

    pub(super) fn on(&self, fields: &[&str]) -> Option<Value> {
        let tests = fields.iter().flat_map(|field| {
            self.regexes.iter().map(|regex| test(field, "regex", regex.as_str()))
        });
        any(tests.collect()).filter(|_| !self.is_always)
    }

    /// oh-my-pi shows a regex a call's arguments as JSON, which authors may have allowed for.
    pub(super) fn on_argument(&self, field: &str, notes: &mut Notes) -> Option<Value> {
        let mut tests = Vec::new();
        for regex in self.regexes.iter().filter(|_| !self.is_always) {
            tests.push(test(field, "regex", regex.as_str()));
            if is_about_json(regex) {
                notes.change(format!(
                    "it is matched on `{field}`, and also on the call's JSON, as oh-my-pi did"
                ));
                tests.push(test("tool.input", "regex", regex.as_str()));
            } else if has_anchor(regex) {
                notes.change(format!(
                    "`^` and `$` never matched in the call's JSON; here they anchor to `{field}`"
                ));
            }
        }
        any(tests)
    }
}

fn is_about_json(regex: &str) -> bool {
    regex.contains('"') || regex.contains(r"\\") || regex.contains(r"^\{") || regex.contains(r"\}$")
}

fn has_anchor(regex: &str) -> bool {
    let bare = regex.replace(r"\$", "").replace(r"\^", "").replace("[^", "").replace("$]", "");
    bare.contains(['^', '$'])
}

/// A run of look-aheads that each search the whole text gains nothing from being tried at every
/// position, and would reach our step limit on a large file.
fn anchored_if_whole(regex: String) -> String {
    const SEARCH: &str = r"(?=[\s\S]*";
    let flags = ["(?i)", "(?m)", "(?s)"].into_iter().find(|flags| regex.starts_with(flags));
    let (flags, rest) = regex.split_at(flags.map_or(0, str::len));
    let searches_on = |expr: &fancy_regex::Expr| {
        use fancy_regex::{Expr, LookAround};
        let Expr::LookAround(inner, LookAround::LookAhead) = expr else { return false };
        matches!(**inner, Expr::Concat(_))
    };
    let is_whole = fancy_regex::Expr::parse_tree(rest).is_ok_and(|tree| {
        let parts = match &tree.expr {
            fancy_regex::Expr::Concat(parts) => parts.as_slice(),
            one => std::slice::from_ref(one),
        };
        parts.iter().all(searches_on) && rest.matches("(?=").count() == rest.matches(SEARCH).count()
    });
    if is_whole { format!(r"{flags}\A{rest}") } else { regex }
}
