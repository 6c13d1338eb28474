//! Regular expressions and globs that cost almost nothing to load.
//!
//! Compiling a regex takes longer than the rest of a hook call. So a pattern knows literals of
//! which a match must contain one, and is stored together with its automaton.

use std::cell::OnceCell;
use std::fmt;

use globset::GlobBuilder;
use regex_automata::dfa::{Automaton, StartKind, dense, sparse};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize, Serializer};

use super::re2;

const MAX_BACKTRACKING_STEPS: usize = 1_000_000;
const MAX_AUTOMATON_BYTES: usize = 256 * 1024;
const MAX_NEEDLES: usize = 32;

#[derive(Debug, Clone, Deserialize)]
pub struct Pattern {
    /// As its author wrote it.
    source: String,
    regex: String,
    backtracks: bool,
    needles: Option<Vec<String>>,
    /// Present once the pattern has been stored, unless it would be too large.
    automaton: Option<Vec<u8>>,
    #[serde(skip)]
    compiled: OnceCell<Result<Compiled, String>>,
}

#[derive(Debug, Clone)]
enum Compiled {
    Linear(meta::Regex),
    Backtracking(Box<fancy_regex::Regex>),
}

impl Pattern {
    /// A search in RE2 syntax, which may also use look-around and back-references.
    pub fn regex(source: &str) -> Result<Self, String> {
        use regex_syntax::ast::ErrorKind::{UnsupportedBackreference, UnsupportedLookAround};
        let linear = re2::translate(source, false);
        let parsed = regex_syntax::ast::parse::Parser::new().parse(&linear);
        let backtracks = parsed.is_err_and(|error| {
            matches!(
                error.kind(),
                UnsupportedBackreference | UnsupportedLookAround
            ) || source.contains(r"\k<")
        });
        let pattern = Self::new(source, re2::translate(source, backtracks), backtracks)?;
        pattern.compiled()?;
        Ok(pattern)
    }

    /// A glob in which `*` stops at `/`.
    pub fn glob(source: &str, ignore_case: bool) -> Result<Self, String> {
        let flags = if ignore_case { "(?is)" } else { "(?s)" };
        Self::new(
            source,
            format!("{flags}(?-u)^{}$", glob_regex(source)?),
            false,
        )
    }

    /// A glob for a path and everything below it, or only for what is below.
    pub fn tree(source: &str, glob: &str, only_below: bool) -> Result<Self, String> {
        let below = if only_below { "/.*" } else { "(?:/.*)?" };
        Self::new(
            source,
            format!("(?s-u)^(?:{}){below}$", glob_regex(glob)?),
            false,
        )
    }

    fn new(source: &str, regex: String, backtracks: bool) -> Result<Self, String> {
        let needles = match backtracks {
            true => None,
            false => needles(&syntax::parse_with(&regex, &byte_syntax()).map_err(describe)?),
        };
        Ok(Self {
            source: source.into(),
            regex,
            backtracks,
            needles,
            automaton: None,
            compiled: OnceCell::new(),
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn backtracks(&self) -> bool {
        self.backtracks
    }

    /// Every match contains one of these.
    pub fn needles(&self) -> Option<&[String]> {
        self.needles.as_deref()
    }

    /// Fails only when a backtracking pattern runs out of steps.
    pub fn is_match(&self, text: &str) -> Result<bool, String> {
        if self
            .needles()
            .is_some_and(|all| !all.iter().any(|one| text.contains(one)))
        {
            return Ok(false);
        }
        if let Some(found) = self.search_stored(text) {
            return Ok(found);
        }
        match self.compiled()? {
            Compiled::Linear(regex) => Ok(regex.is_match(text)),
            Compiled::Backtracking(regex) => regex
                .is_match(text)
                .map_err(|_| format!("the pattern `{}` reached its step limit", self.source)),
        }
    }

    fn search_stored(&self, text: &str) -> Option<bool> {
        let (automaton, _) = sparse::DFA::from_bytes(self.automaton.as_deref()?).ok()?;
        let found = automaton.try_search_fwd(&Input::new(text).earliest(true));
        Some(found.ok()?.is_some())
    }

    fn compiled(&self) -> Result<&Compiled, String> {
        let compile = || {
            if self.backtracks {
                let built = fancy_regex::RegexBuilder::new(&self.regex)
                    .backtrack_limit(MAX_BACKTRACKING_STEPS)
                    .build();
                return Ok(Compiled::Backtracking(Box::new(
                    built.map_err(|e| e.to_string())?,
                )));
            }
            let config = meta::Config::new()
                .which_captures(WhichCaptures::Implicit)
                .dfa(false);
            let built = meta::Builder::new()
                .configure(config)
                .syntax(byte_syntax())
                .build(&self.regex);
            built
                .map(Compiled::Linear)
                .map_err(|_| "the pattern is too large".into())
        };
        self.compiled
            .get_or_init(compile)
            .as_ref()
            .map_err(String::clone)
    }

    fn build_automaton(&self) -> Option<Vec<u8>> {
        if self.backtracks {
            return None;
        }
        let config = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .dfa_size_limit(Some(MAX_AUTOMATON_BYTES))
            .determinize_size_limit(Some(4 * MAX_AUTOMATON_BYTES));
        let dense = dense::Builder::new()
            .configure(config)
            .syntax(byte_syntax())
            .thompson(thompson::Config::new().utf8(false))
            .build(&self.regex);
        Some(dense.ok()?.to_sparse().ok()?.to_bytes_native_endian())
    }
}

impl Serialize for Pattern {
    /// The fields in order, with the automaton built now: only a stored pattern needs one.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let automaton = self.build_automaton();
        (
            &self.source,
            &self.regex,
            self.backtracks,
            &self.needles,
            automaton,
        )
            .serialize(serializer)
    }
}

/// The source in backquotes, cut short enough for a message.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = crate::text::head(&self.source, 60);
        write!(
            f,
            "`{start}{}`",
            if start.len() < self.source.len() {
                "…"
            } else {
                ""
            }
        )
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.regex == other.regex
    }
}

/// Globs compile to regexes over bytes.
fn byte_syntax() -> syntax::Config {
    syntax::Config::new().utf8(false)
}

/// The glob as an unanchored regex over bytes.
fn glob_regex(glob: &str) -> Result<String, String> {
    let built = GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
        .map_err(|error| error.kind().to_string())?;
    let body = built
        .regex()
        .strip_prefix("(?-u)^")
        .and_then(|rest| rest.strip_suffix('$'));
    body.map(String::from)
        .ok_or_else(|| "the glob cannot be compiled".into())
}

fn describe(error: regex_syntax::Error) -> String {
    match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    }
}

fn needles(hir: &Hir) -> Option<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(vec![str::from_utf8(&literal.0).ok()?.into()]),
        HirKind::Capture(capture) => needles(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => needles(&repetition.sub),
        HirKind::Concat(parts) => parts
            .iter()
            .filter_map(needles)
            .max_by_key(|set| rarity(set)),
        HirKind::Alternation(branches) => {
            let sets: Option<Vec<_>> = branches.iter().map(needles).collect();
            Some(sets?.concat()).filter(|set| set.len() <= MAX_NEEDLES)
        }
        _ => None,
    }
}

/// A set of needles is as selective as its shortest.
pub(super) fn rarity(needles: &[String]) -> usize {
    needles.iter().map(String::len).min().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    fn stored(pattern: &Pattern) -> Pattern {
        postcard::from_bytes(&postcard::to_allocvec(pattern).unwrap()).unwrap()
    }

    #[test]
    fn regexes_mean_what_they_mean_in_re2_whether_fresh_or_stored() {
        for (source, matching, other) in [
            (r"^\d+$", "123", "١٢٣"),
            (r"^\w+$", "a_1", "é"),
            (r"\brm\b", "érm", "arm"),
            (r"^[^\s]+$", "a\u{a0}b", "a b"),
            (r"a{", "a{", "a"),
            (r"^a{2}{x}$", "aa{x}", "aa"),
            (r"^a{,2}$", "a{,2}", "aa"),
            (r"\Qa.b\E$", "a.b", "axb"),
            (r"^[[]$", "[", "]"),
            (r"^[]a]$", "]", "b"),
            (r"^[a&&b]$", "&", "c"),
            (r"^[[:upper:]x]$", "Q", "q"),
            (r"\<a\>", "<a>", "a"),
            (r"^\p{Greek}\p{^Greek}$", "αa", "αα"),
            (r"^\101\x{42}$", "AB", "101B"),
            (r"(?i)drop\s+table", "Drop  TABLE", "droptable"),
            (r"^(foo|ba[rz])?x", "x", "fox"),
            (r"^.$", "語", "\n"),
            (r"\bpush(?! --dry)", "git push", "git push --dry"),
            (r"(\w)\1", "aa", "ab"),
        ] {
            let fresh = Pattern::regex(source).unwrap();
            for pattern in [stored(&fresh), fresh] {
                assert_eq!(pattern.is_match(matching), Ok(true), "{source}");
                assert_eq!(pattern.is_match(other), Ok(false), "{source}");
            }
        }
    }

    #[test]
    fn a_stored_pattern_is_searched_without_compiling() {
        let pattern = stored(&Pattern::regex(r"^git\s+push\b.*--force").unwrap());
        assert_eq!(pattern.is_match("git push --force"), Ok(true));
        assert!(pattern.compiled.get().is_none());
    }
}
