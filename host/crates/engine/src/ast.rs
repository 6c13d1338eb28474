//! `op: ast`: ast-grep patterns, matched in the text that a write leaves.
//!
//! Parsing is the costly part, so a pattern is stored with the words that every match contains,
//! and nothing is parsed for a file that lacks one.

mod context;
mod search;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::{Language, Pattern, PatternError};
use ast_grep_language::SupportLang;
pub use context::AstContext;
use search::Search;
use serde::{Deserialize, Serialize};

use crate::syntax;
use crate::touched::WrittenText;
use crate::{AstPatternError, Disk, Field, MatchError, TouchedFile};

/// Comparing two subtrees recurses, so depth costs stack.
const MAX_DEPTH: usize = 1000;
const MAX_PATTERN_BYTES: usize = 4096;
const MAX_PATTERN_DEPTH: usize = 100;
/// The kind that tree-sitter gives to text that it cannot parse.
const ERROR_KIND: u16 = u16::MAX;

const GRAMMARS: [(SupportLang, &[&str]); 6] = [
    (SupportLang::TypeScript, &["ts", "mts", "cts"]),
    (SupportLang::Tsx, &["tsx"]),
    (SupportLang::JavaScript, &["js", "jsx", "mjs", "cjs"]),
    (SupportLang::Python, &["py", "pyi"]),
    (SupportLang::Go, &["go"]),
    (SupportLang::Rust, &["rs"]),
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AstPattern {
    source: String,
    /// For each grammar that can read the pattern, the words of a match, longest first.
    words: [Option<Vec<String>>; GRAMMARS.len()],
    /// A match must lie in one of these, if there are any.
    pub inside: Vec<AstContext>,
    pub not_inside: Vec<AstContext>,
    #[serde(skip)]
    compiled: Arc<[OnceLock<Vec<Pattern>>; GRAMMARS.len()]>,
}

impl AstPattern {
    pub fn new(source: &str) -> Result<Self, AstPatternError> {
        if source.len() > MAX_PATTERN_BYTES {
            return Err(AstPatternError::TooLong { max_bytes: MAX_PATTERN_BYTES });
        }
        let readings = GRAMMARS.map(|(language, _)| read(source, language));
        if !readings.iter().flatten().flatten().any(|pattern| !is_garbled(&pattern.node)) {
            let why = readings.into_iter().find_map(Result::err);
            return Err(why.unwrap_or(AstPatternError::NoLanguage));
        }
        let words = readings.map(|patterns| Some(words_of(&patterns.ok()?.first()?.node)));
        let (inside, not_inside) = (Vec::new(), Vec::new());
        Ok(Self { source: source.into(), words, inside, not_inside, compiled: Arc::default() })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn can_read(path: &Path) -> bool {
        grammar_of(path).is_some()
    }

    /// Every match contains one of these.
    pub fn required_literals(&self) -> Option<Vec<String>> {
        self.words.iter().flatten().map(|words| words.first().cloned()).collect()
    }

    /// The code of up to `most` matches in `file.added` or `file.content`. `None` where that text,
    /// or the file's language, is not known.
    pub(crate) fn matches_in<'f>(
        &self,
        file: &'f TouchedFile,
        field: &Field,
        most: usize,
        disk: &dyn Disk,
    ) -> Result<Option<Vec<&'f str>>, MatchError> {
        if !Self::can_read(&file.path) {
            return Ok(None);
        }
        let texts = match field {
            Field::FileContent => file.content(disk).map(std::slice::from_ref),
            _ => file
                .added(disk)
                .map(|added| if added.is_empty() { &[] } else { file.written_texts(disk) }),
        };
        let Some(texts) = texts else { return Ok(None) };
        let mut found = Vec::new();
        for written in texts {
            let ranges = self.search(&file.path, written, most - found.len())?;
            found.extend(ranges.into_iter().filter_map(|range| written.text.get(range)));
        }
        Ok(Some(found))
    }

    /// Up to `most` matches that touch an added line.
    pub(crate) fn search(
        &self,
        path: &Path,
        written: &WrittenText,
        most: usize,
    ) -> Result<Vec<Range<usize>>, MatchError> {
        let Some(grammar) = grammar_of(path) else {
            return Ok(Vec::new());
        };
        let words = match &self.words[grammar] {
            Some(words) if words.iter().all(|word| written.text.contains(word)) => words,
            _ => return Ok(Vec::new()),
        };
        let language = GRAMMARS[grammar].0;
        let syntax =
            written.syntax.get_or_init(|| syntax::parse(&written.text, language, MAX_DEPTH));
        let syntax = syntax.as_ref().map_err(|limit| MatchError::UnparsedCode(*limit))?;
        Search::new(self, grammar, words.first(), written, most).run(syntax)
    }

    fn readings(&self, grammar: usize) -> &[Pattern] {
        let language = GRAMMARS[grammar].0;
        self.compiled[grammar].get_or_init(|| read(&self.source, language).unwrap_or_default())
    }
}

impl PartialEq for AstPattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, &self.inside, &self.not_inside)
            == (&other.source, &other.inside, &other.not_inside)
    }
}

impl fmt::Display for AstPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ast `{}`", self.source)?;
        self.inside.iter().try_for_each(|context| write!(f, " inside `{context}`"))?;
        self.not_inside.iter().try_for_each(|context| write!(f, " not_inside `{context}`"))
    }
}

fn grammar_of(path: &Path) -> Option<usize> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    GRAMMARS.iter().position(|(_, extensions)| extensions.contains(&extension.as_str()))
}

/// The ways in which one language reads the pattern.
fn read(source: &str, language: SupportLang) -> Result<Vec<Pattern>, AstPatternError> {
    syntax::parse(&language.pre_process_pattern(source), language, MAX_PATTERN_DEPTH)
        .map_err(AstPatternError::Limit)?;
    let plain = Pattern::try_new(source, language).map_err(|error| match error {
        PatternError::NoContent(_) => AstPatternError::Empty,
        PatternError::MultipleNode(_) => AstPatternError::SeveralNodes,
        PatternError::RootMultiMetaVar(_) => AstPatternError::BareList,
        _ => AstPatternError::NoLanguage,
    })?;
    Ok([plain].into_iter().chain(as_go_call(source, language)).collect())
}

/// Outside a function, Go reads `fmt.Println($A)` as a conversion, which no call matches.
fn as_go_call(source: &str, language: SupportLang) -> Option<Pattern> {
    if language != SupportLang::Go {
        return None;
    }
    let context = format!("func _() {{ {source} }}");
    let syntax =
        syntax::parse(&language.pre_process_pattern(&context), language, MAX_DEPTH).ok()?;
    let whole = language.pre_process_pattern(source.trim());
    let call = syntax.root().dfs().find(|node| node.kind() == "call_expression")?;
    if call.text() == whole { Some(Pattern::from(call)) } else { None }
}

/// Grammars often stumble over a `$NAME` inside a pattern that works, so only the top counts.
fn is_garbled(node: &PatternNode) -> bool {
    use PatternNode::{Internal, Terminal};
    matches!(node, Internal { kind_id: ERROR_KIND, .. } | Terminal { kind_id: ERROR_KIND, .. })
}

/// The words that every match contains, longest first.
fn words_of(pattern: &PatternNode) -> Vec<String> {
    let mut words = Vec::new();
    collect_words(pattern, &mut words);
    words.retain(|word| !word.is_empty());
    words.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    words.dedup();
    words
}

fn collect_words(node: &PatternNode, words: &mut Vec<String>) {
    match node {
        PatternNode::MetaVar { .. } => {}
        PatternNode::Terminal { text, is_named, .. } => {
            if *is_named || text.chars().all(|c| c.is_ascii_alphabetic()) {
                words.push(text.clone());
            }
        }
        PatternNode::Internal { children, .. } => {
            // The matcher passes over keywords and punctuation that follow a `$$$`.
            let mut is_optional = false;
            for child in children {
                is_optional = is_list(child) || (is_optional && child.is_trivial());
                if !is_optional {
                    collect_words(child, words);
                }
            }
        }
    }
}

fn is_list(node: &PatternNode) -> bool {
    use MetaVariable::{MultiCapture, Multiple};
    matches!(node, PatternNode::MetaVar { meta_var: Multiple | MultiCapture(_) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_that_is_no_pattern_is_refused_with_its_cause() {
        for (source, error) in [
            ("", AstPatternError::Empty),
            ("a(); b()", AstPatternError::SeveralNodes),
            (&"a".repeat(5000), AstPatternError::TooLong { max_bytes: MAX_PATTERN_BYTES }),
        ] {
            assert_eq!(AstPattern::new(source), Err(error));
        }
    }

    #[test]
    fn every_match_contains_the_longest_word() {
        let literals = AstPattern::new("console.log($$$)").unwrap().required_literals().unwrap();
        assert!(!literals.is_empty() && literals.iter().all(|word| word == "console"));
    }
}
