//! `op: ast`: ast-grep patterns, matched in the text that a write leaves.
//!
//! Parsing is the costly part, so a pattern is stored with the words that every match contains,
//! and nothing is parsed for a file that lacks one.

mod syntax;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use ast_grep_core::matcher::{MatcherExt, PatternNode};
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::{Language, Pattern, PatternError};
use ast_grep_language::SupportLang;
use serde::{Deserialize, Serialize};
pub(super) use syntax::Syntax;

use super::touch::{Draft, TouchedFile};
use super::{AstPatternError, Disk, MatchError};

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
        Ok(Self { source: source.into(), words, compiled: Arc::default() })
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

    /// `None` where the added text, or the file's language, is not known.
    pub(super) fn is_added_to(
        &self,
        file: &TouchedFile,
        disk: &dyn Disk,
    ) -> Result<Option<bool>, MatchError> {
        let Some(added) = grammar_of(&file.path).and_then(|_| file.added(disk)) else {
            return Ok(None);
        };
        if added.is_empty() {
            return Ok(Some(false));
        }
        for draft in file.drafts(disk) {
            if !self.search(&file.path, draft, 1)?.is_empty() {
                return Ok(Some(true));
            }
        }
        Ok(Some(false))
    }

    /// The offsets of up to `most` matches that touch an added line.
    pub(super) fn search(
        &self,
        path: &Path,
        draft: &Draft,
        most: usize,
    ) -> Result<Vec<usize>, MatchError> {
        let has_all = |words: &&Vec<String>| words.iter().all(|word| draft.text.contains(word));
        let Some((grammar, words)) = grammar_of(path)
            .and_then(|grammar| Some((grammar, self.words[grammar].as_ref().filter(has_all)?)))
        else {
            return Ok(Vec::new());
        };
        let language = GRAMMARS[grammar].0;
        let syntax = draft.syntax.get_or_init(|| syntax::parse(&draft.text, language, MAX_DEPTH));
        let syntax = syntax.as_ref().map_err(|limit| MatchError::UnparsedCode(*limit))?;
        let patterns =
            self.compiled[grammar].get_or_init(|| read(&self.source, language).unwrap_or_default());

        // Only a node that holds the longest word can match, or have a match inside.
        let marks: Option<Vec<usize>> =
            words.first().map(|word| draft.text.match_indices(word).map(|(at, _)| at).collect());
        let mut found = Vec::new();
        let mut pending = vec![syntax.root()];
        while let Some(node) = pending.pop().filter(|_| found.len() < most) {
            let range = node.range();
            let is_marked = marks.as_ref().is_none_or(|marks| {
                marks
                    .get(marks.partition_point(|at| *at < range.start))
                    .is_some_and(|at| *at < range.end)
            });
            if !is_marked || !draft.adds_any_of(node.start_pos().line()..node.end_pos().line() + 1)
            {
                continue;
            }
            if patterns.iter().any(|pattern| pattern.match_node(node.clone()).is_some()) {
                found.push(range.start);
            }
            pending.extend(node.children());
        }
        Ok(found)
    }
}

impl PartialEq for AstPattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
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
    let context = (language == SupportLang::Go).then(|| format!("func _() {{ {source} }}"))?;
    let syntax =
        syntax::parse(&language.pre_process_pattern(&context), language, MAX_DEPTH).ok()?;
    let whole = language.pre_process_pattern(source.trim());
    let call = syntax.root().dfs().find(|node| node.kind() == "call_expression")?;
    (call.text() == whole).then(|| Pattern::from(call))
}

/// Grammars often stumble over a `$NAME` inside a pattern that works, so only the top counts.
fn is_garbled(node: &PatternNode) -> bool {
    use PatternNode::{Internal, Terminal};
    matches!(node, Internal { kind_id: ERROR_KIND, .. } | Terminal { kind_id: ERROR_KIND, .. })
}

fn words_of(pattern: &PatternNode) -> Vec<String> {
    fn collect(node: &PatternNode, words: &mut Vec<String>) {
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
                        collect(child, words);
                    }
                }
            }
        }
    }
    let mut words = Vec::new();
    collect(pattern, &mut words);
    words.retain(|word| !word.is_empty());
    words.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
    words.dedup();
    words
}

fn is_list(node: &PatternNode) -> bool {
    use MetaVariable::{MultiCapture, Multiple};
    matches!(node, PatternNode::MetaVar { meta_var: Multiple | MultiCapture(_) })
}
