//! Regular expressions and globs that cost almost nothing to load.
//!
//! Compiling a regex takes longer than the rest of a hook call. So a pattern knows literals of
//! which a match must contain one, and is stored together with its automaton.

pub(crate) mod ranges;
mod re2;
mod required;
mod scan_cost;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use fancy_regex::Expr;
use globset::GlobBuilder;
use regex_automata::dfa::{Automaton, StartKind, dense, sparse};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;
use regex_automata::{Input, hybrid, meta};
use serde::{Deserialize, Serialize, Serializer};

use crate::{MatchError, PatternError};

const MAX_BACKTRACKING_STEPS: usize = 1_000_000;
/// Merely trying each position of a long text takes steps.
const STEPS_PER_BYTE: usize = 8;
/// Texts up to this size share one step limit, and so one compiled pattern.
const SMALL_TEXT_BYTES: usize = 64 * 1024;
/// A stored automaton is quick to load and slow to run. After this much work, compiling pays.
const MAX_STORED_WORK_BYTES: usize = 512 * 1024;
/// Each literal takes a pass over the text, where the compiled pattern takes one for all.
const MAX_LITERAL_WORK_BYTES: usize = 8 << 20;
const MAX_AUTOMATON_BYTES: usize = 256 * 1024;
const MAX_SHOWN_CHARS: usize = 60;

#[derive(Debug, Clone, Deserialize)]
pub struct Pattern {
    /// As its author wrote it.
    source: String,
    regex: String,
    backtracks: bool,
    literals: Option<Vec<String>>,
    /// Present once the pattern has been stored, unless it would be too large.
    automaton: Option<Vec<u8>>,
    #[serde(skip)]
    compiled: Arc<Compiled>,
}

/// Made on first use, and shared by a pattern's clones.
#[derive(Debug, Default)]
struct Compiled {
    /// The bytes of text and of automaton that the stored automaton has been through.
    stored_work: AtomicUsize,
    linear: OnceLock<Result<meta::Regex, PatternError>>,
    /// For going through a text byte by byte.
    stepwise: OnceLock<Option<hybrid::dfa::DFA>>,
    /// By step limit.
    backtracking: Mutex<BTreeMap<usize, Arc<fancy_regex::Regex>>>,
}

impl Pattern {
    /// A search in RE2 syntax, which may also use look-around and back-references.
    pub fn regex(source: &str) -> Result<Self, PatternError> {
        let backtracks = needs_backtracking(source);
        let pattern = Self::new(source, re2::translate(source, backtracks), backtracks)?;
        if backtracks {
            pattern.backtracking(0)?;
        } else {
            pattern.linear()?;
        }
        Ok(pattern)
    }

    /// A glob in which `*` stops at `/`.
    pub fn glob(source: &str, ignore_case: bool) -> Result<Self, PatternError> {
        let flags = if ignore_case { "(?is)" } else { "(?s)" };
        Self::new(source, format!("{flags}(?-u)^{}$", glob_regex(source)?), false)
    }

    /// A glob for a path and everything below it, or only for what is below.
    pub(crate) fn tree(source: &str, glob: &str, only_below: bool) -> Result<Self, PatternError> {
        let below = if only_below { "/.*" } else { "(?:/.*)?" };
        let mut regex = glob_regex(glob)?;
        // Web frameworks have folders named `[id]`, so brackets also stand for themselves.
        if glob.contains('[') && !glob.contains('\\') {
            regex =
                format!("{regex}|{}", glob_regex(&glob.replace('[', r"\[").replace(']', r"\]"))?);
        }
        Self::new(source, format!("(?s-u)^(?:{regex}){below}$"), false)
    }

    /// Plain text, with the anchors `before` and `after` it.
    pub(crate) fn literal(before: &str, text: &str, after: &str) -> Result<Self, PatternError> {
        Self::new(text, format!("{before}{}{after}", regex_syntax::escape(text)), false)
    }

    fn new(source: &str, regex: String, backtracks: bool) -> Result<Self, PatternError> {
        let literals = if backtracks {
            Expr::parse_tree(&regex).ok().and_then(|tree| required::by_backtracking(&tree.expr))
        } else {
            required::by_linear(&syntax::parse_with(&regex, &byte_syntax()).map_err(syntax_error)?)
        };
        Ok(Self {
            source: source.into(),
            regex,
            backtracks,
            literals,
            automaton: None,
            compiled: Arc::default(),
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn backtracks(&self) -> bool {
        self.backtracks
    }

    /// The pattern in the syntax of `regex-automata`, unless it backtracks.
    pub fn as_linear(&self) -> Option<&str> {
        if self.backtracks { None } else { Some(&self.regex) }
    }

    /// Every match contains one of these.
    pub fn required_literals(&self) -> Option<&[String]> {
        self.literals.as_deref()
    }

    /// Fails only when a backtracking pattern runs out of steps.
    pub fn is_match(&self, text: &str) -> Result<bool, MatchError> {
        if let Some(literals) = &self.literals
            && (self.backtracks
                || literals.len().saturating_sub(2) * text.len() <= MAX_LITERAL_WORK_BYTES)
            && !literals.iter().any(|literal| text.contains(literal))
        {
            return Ok(false);
        }
        if let Some(found) = self.search_stored(text) {
            return Ok(found);
        }
        if !self.backtracks {
            return Ok(self.linear()?.is_match(text));
        }
        if scan_cost::is_affordable(&self.regex, text)
            && let Ok(found) = self.backtracking(text.len())?.is_match(text)
        {
            return Ok(found);
        }
        Err(MatchError::StepLimit { pattern: self.to_string() })
    }

    /// Where the pattern matches, as far as its limits let it look.
    pub(crate) fn matches(&self, text: &str) -> Vec<Range<usize>> {
        if !self.backtracks {
            let found = self.linear().into_iter().flat_map(|regex| regex.find_iter(text));
            return found.map(|found| found.range()).collect();
        }
        match self.backtracking(text.len()) {
            Ok(regex) if scan_cost::is_affordable(&self.regex, text) => {
                regex.find_iter(text).map_while(Result::ok).map(|found| found.range()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every match, or an error if a limit would hide one.
    pub(crate) fn all_matches(&self, text: &str) -> Result<Vec<Range<usize>>, MatchError> {
        // This needs no compiled pattern, and nearly always settles it.
        if !self.is_match(text)? {
            return Ok(Vec::new());
        }
        if !self.backtracks {
            return Ok(self.matches(text));
        }
        let regex = self.backtracking(text.len())?;
        let found = regex.find_iter(text).map(|found| Some(found.ok()?.range()));
        found
            .collect::<Option<_>>()
            .ok_or_else(|| MatchError::StepLimit { pattern: self.to_string() })
    }

    /// `None` if there is no stored automaton, or the compiled pattern is the better one to use.
    fn search_stored(&self, text: &str) -> Option<bool> {
        let bytes = self.automaton.as_deref()?;
        if self.compiled.linear.get().is_some() {
            return None;
        }
        let done = self.compiled.stored_work.fetch_add(bytes.len() + text.len(), Ordering::Relaxed);
        if done + text.len() > MAX_STORED_WORK_BYTES {
            return None;
        }
        let (automaton, _) = sparse::DFA::from_bytes(bytes).ok()?;
        let found = automaton.try_search_fwd(&Input::new(text).earliest(true));
        Some(found.ok()?.is_some())
    }

    fn linear(&self) -> Result<&meta::Regex, PatternError> {
        let compiled = self.compiled.linear.get_or_init(|| {
            let config = meta::Config::new().which_captures(WhichCaptures::Implicit).dfa(false);
            let built =
                meta::Builder::new().configure(config).syntax(byte_syntax()).build(&self.regex);
            built.map_err(|_| PatternError::TooLarge)
        });
        compiled.as_ref().map_err(PatternError::clone)
    }

    fn backtracking(&self, text_bytes: usize) -> Result<Arc<fancy_regex::Regex>, PatternError> {
        let size = text_bytes.max(SMALL_TEXT_BYTES).next_power_of_two();
        let steps = MAX_BACKTRACKING_STEPS + STEPS_PER_BYTE * size;
        let mut known = self.compiled.backtracking.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(regex) = known.get(&steps) {
            return Ok(Arc::clone(regex));
        }
        let built = fancy_regex::RegexBuilder::new(&self.regex).backtrack_limit(steps).build();
        let regex = Arc::new(built.map_err(|error| PatternError::Syntax(error.to_string()))?);
        known.insert(steps, Arc::clone(&regex));
        Ok(regex)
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
        (&self.source, &self.regex, self.backtracks, &self.literals, automaton)
            .serialize(serializer)
    }
}

/// The source in backquotes, cut short enough for a message.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", style_text::shortened(&self.source, MAX_SHOWN_CHARS))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.regex == other.regex
    }
}

/// Whether a regex uses look-around or back-references.
fn needs_backtracking(source: &str) -> bool {
    use regex_syntax::ast::ErrorKind::{UnsupportedBackreference, UnsupportedLookAround};
    let linear = re2::translate(source, false);
    let Err(error) = regex_syntax::ast::parse::Parser::new().parse(&linear) else {
        return false;
    };
    matches!(error.kind(), UnsupportedBackreference | UnsupportedLookAround)
        || source.contains(r"\k<")
}

/// Globs compile to regexes over bytes.
fn byte_syntax() -> syntax::Config {
    syntax::Config::new().utf8(false)
}

/// The glob as an unanchored regex over bytes.
fn glob_regex(glob: &str) -> Result<String, PatternError> {
    let built = GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(true)
        .empty_alternates(true)
        .build()
        .map_err(|error| PatternError::Syntax(error.kind().to_string()))?;
    let body = built.regex().strip_prefix("(?-u)^").and_then(|rest| rest.strip_suffix('$'));
    body.map(String::from).ok_or(PatternError::UnsupportedGlob)
}

fn syntax_error(error: regex_syntax::Error) -> PatternError {
    PatternError::Syntax(match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        other => other.to_string(),
    })
}
