//! What sets a rule off: any one of its regexes or AST patterns.

use fancy_regex::{Expr, LookAround};
use serde_json::Value;
use style_engine::{AstPattern, AstPatternError, Pattern};
use style_text::head;

use super::front_matter::Document;
use super::globs;
use crate::conditions::{any, test};
use crate::notes::Notes;
use crate::regex::{self, InvalidRegex};

#[derive(Debug, thiserror::Error)]
pub(crate) enum UnusablePattern {
    #[error(transparent)]
    Regex(InvalidRegex),
    #[error("`{}` is not a usable AST pattern", head(pattern, 80))]
    Ast { pattern: String, source: AstPatternError },
}

#[derive(Default)]
pub(super) struct Trigger {
    pub regexes: Vec<String>,
    pub ast: Vec<String>,
    /// Conditions that stand for scopes.
    pub shorthand: Vec<String>,
    /// Everything in scope matches.
    pub is_always: bool,
    /// The patterns that are left out.
    pub faults: Vec<UnusablePattern>,
}

impl Trigger {
    pub(super) fn read(document: &Document, notes: &mut Notes) -> Self {
        let keys = ["condition", "ttsr_trigger", "ttsrTrigger"];
        let key = keys.into_iter().find(|key| document.get(key).is_some()).unwrap_or(keys[0]);
        let (shorthand, sources): (Vec<_>, Vec<_>) = document
            .strings(key, notes)
            .into_iter()
            .partition(|source| globs::is_shorthand(source));
        let is_always = sources.is_empty() && !shorthand.is_empty();
        let mut trigger = Self { shorthand, is_always, ..Self::default() };
        for source in sources {
            if source.contains('\u{8}') {
                notes.change(r"between double quotes, YAML made a backspace of `\b`; here it is a word boundary");
            }
            match regex::from_javascript(&source.replace('\u{8}', r"\b"), notes) {
                Ok(regex) if regex == ".*" => trigger.is_always = true,
                Ok(regex) => trigger.regexes.push(anchored_if_whole(regex)),
                Err(why) => trigger.faults.push(UnusablePattern::Regex(why)),
            }
        }
        for pattern in document.strings("astCondition", notes) {
            match AstPattern::new(&pattern) {
                Ok(_) => trigger.ast.push(pattern),
                Err(source) => trigger.faults.push(UnusablePattern::Ast { pattern, source }),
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
        self.is_always || self.regexes.iter().any(|regex| matches_empty_text(regex))
    }

    pub(super) fn on_written_text(&self) -> Option<Value> {
        if self.is_always {
            return None;
        }
        let regexes = self.regexes.iter().map(|regex| test("file.added", "regex", regex.as_str()));
        let ast = self.ast.iter().map(|pattern| test("file.added", "ast", pattern.as_str()));
        any(regexes.chain(ast).collect())
    }

    pub(super) fn on(&self, fields: &[&str]) -> Option<Value> {
        if self.is_always {
            return None;
        }
        let tests = fields.iter().flat_map(|field| {
            self.regexes.iter().map(|regex| test(field, "regex", regex.as_str()))
        });
        any(tests.collect())
    }

    /// oh-my-pi shows a regex a call's arguments as JSON, which authors may have allowed for.
    pub(super) fn on_argument(&self, field: &str, notes: &mut Notes) -> Option<Value> {
        if self.is_always {
            return None;
        }
        let mut tests = Vec::new();
        for regex in &self.regexes {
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

fn matches_empty_text(regex: &str) -> bool {
    Pattern::regex(regex).is_ok_and(|pattern| matches!(pattern.is_match(""), Ok(true)))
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
    let flags = ["(?i)", "(?m)", "(?s)"].into_iter().find(|flags| regex.starts_with(flags));
    let (flags, rest) = regex.split_at(flags.unwrap_or("").len());
    if has_only_searches(rest) { format!(r"{flags}\A{rest}") } else { regex }
}

fn has_only_searches(regex: &str) -> bool {
    const SEARCH: &str = r"(?=[\s\S]*";
    let Ok(tree) = Expr::parse_tree(regex) else { return false };
    let parts = match &tree.expr {
        Expr::Concat(parts) => parts.as_slice(),
        only => std::slice::from_ref(only),
    };
    parts.iter().all(is_look_ahead_for_sequence)
        && regex.matches("(?=").count() == regex.matches(SEARCH).count()
}

fn is_look_ahead_for_sequence(expr: &Expr) -> bool {
    matches!(expr, Expr::LookAround(inner, LookAround::LookAhead) if matches!(**inner, Expr::Concat(_)))
}
