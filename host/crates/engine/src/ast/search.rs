//! Goes through a syntax tree for the matches of one pattern.

use std::ops::Range;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_language::SupportLang;

use super::context::Bindings;
use super::{AstContext, AstPattern, MAX_DEPTH};
use crate::MatchError;
use crate::syntax::{self, Node, Syntax};
use crate::touched::WrittenText;

const MAX_NESTED_MACROS: usize = 8;

pub(super) struct Search<'a> {
    pattern: &'a AstPattern,
    grammar: usize,
    written: &'a WrittenText,
    /// Of the pattern's longest word. Only a node that holds it can match, or have a match inside.
    word_offsets: Option<Vec<usize>>,
    most: usize,
    found: Vec<Range<usize>>,
}

/// The part of a tree that is code of the file's: all of it, or the arguments of a macro, which were
/// parsed again inside a made-up function.
struct Part<'o> {
    range: Range<usize>,
    /// The offset and the line in the file at which it starts.
    offset: usize,
    line: usize,
    /// Whether it lies in such code.
    is_inside: &'o dyn Fn(&AstContext, &Bindings) -> bool,
    nested_macros: usize,
}

impl Part<'_> {
    fn holds(&self, node: &Node) -> bool {
        self.range.start <= node.range().start && node.range().end <= self.range.end
    }

    fn encloses(
        &self,
        node: &Node,
        context: &AstContext,
        grammar: usize,
        bindings: &Bindings,
    ) -> bool {
        let mut around = node.ancestors().filter(|ancestor| self.holds(ancestor));
        around.any(|ancestor| context.describes(&ancestor, grammar, bindings))
            || (self.is_inside)(context, bindings)
    }

    fn in_file(&self, node: &Node) -> Range<usize> {
        let Range { start, end } = node.range();
        let [start, end] = [start, end].map(|at| at.saturating_sub(self.range.start) + self.offset);
        start..end
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(
        pattern: &'a AstPattern,
        grammar: usize,
        word: Option<&String>,
        written: &'a WrittenText,
        most: usize,
    ) -> Self {
        let word_offsets =
            word.map(|word| written.text.match_indices(word).map(|(at, _)| at).collect());
        Self { pattern, grammar, written, word_offsets, most, found: Vec::new() }
    }

    pub(super) fn run(mut self, syntax: &Syntax) -> Result<Vec<Range<usize>>, MatchError> {
        let whole = Part {
            range: 0..usize::MAX,
            offset: 0,
            line: 0,
            is_inside: &|_, _| false,
            nested_macros: 0,
        };
        self.visit(syntax, &whole)?;
        Ok(self.found)
    }

    fn visit(&mut self, syntax: &Syntax, part: &Part) -> Result<(), MatchError> {
        let mut pending = vec![syntax.root()];
        while self.found.len() < self.most
            && let Some(node) = pending.pop()
        {
            let lines = part.line + node.start_pos().line()..part.line + node.end_pos().line() + 1;
            if !self.has_word_in(&part.in_file(&node)) || !self.written.adds_any_of(lines) {
                continue;
            }
            if part.holds(&node) && self.is_match(&node, part) {
                self.found.push(part.in_file(&node));
            }
            if node.kind() == "token_tree"
                && node.parent().is_some_and(|parent| parent.kind() == "macro_invocation")
                && part.nested_macros < MAX_NESTED_MACROS
            {
                self.visit_macro_arguments(&node, part)?;
            } else {
                pending.extend(node.children());
            }
        }
        Ok(())
    }

    fn has_word_in(&self, range: &Range<usize>) -> bool {
        let Some(offsets) = &self.word_offsets else { return true };
        let first = offsets.get(offsets.partition_point(|at| *at < range.start));
        first.is_some_and(|at| *at < range.end)
    }

    fn is_match(&self, node: &Node, part: &Part) -> bool {
        let mut readings = self.pattern.readings(self.grammar).iter();
        let Some(found) = readings.find_map(|reading| reading.match_node(node.clone())) else {
            return false;
        };
        let AstPattern { inside, not_inside, .. } = self.pattern;
        if inside.is_empty() && not_inside.is_empty() {
            return true;
        }
        let bindings = Bindings::from(found.get_env().clone());
        let [is_inside, is_excepted] = [inside, not_inside].map(|contexts| {
            contexts.iter().any(|context| part.encloses(node, context, self.grammar, &bindings))
        });
        (is_inside || inside.is_empty()) && !is_excepted
    }

    /// Rust's grammar leaves them as tokens, though most are expressions.
    fn visit_macro_arguments(&mut self, tokens: &Node, part: &Part) -> Result<(), MatchError> {
        let (text, grammar) = (tokens.text(), self.grammar);
        let start = if text.starts_with('(') { "fn f(){f" } else { "fn f(){" };
        let syntax = syntax::parse(&format!("{start}{text};}}"), SupportLang::Rust, MAX_DEPTH)
            .map_err(MatchError::UnparsedCode)?;
        let arguments = Part {
            range: start.len()..start.len() + text.len(),
            offset: part.in_file(tokens).start,
            line: part.line + tokens.start_pos().line(),
            is_inside: &|context, bindings| part.encloses(tokens, context, grammar, bindings),
            nested_macros: part.nested_macros + 1,
        };
        self.visit(&syntax, &arguments)
    }
}
