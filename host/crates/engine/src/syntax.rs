//! Parses code, within bounds.
//!
//! Some text makes a grammar read ahead to the end from every position, which can take minutes.
//! So the parser is handed its input in pieces, and its work is counted.

use std::cell::Cell;
use std::ops::ControlFlow;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use crate::ParseLimit;

const MAX_TEXT_BYTES: usize = 2 << 20;
const PIECE_BYTES: usize = 256;
/// Counted in pieces read and in reports of progress.
const BASE_WORK: usize = 100_000;
const BYTES_PER_WORK: usize = 16;

pub(crate) type Syntax = AstGrep<StrDoc<SupportLang>>;
pub(crate) type Node<'tree> = ast_grep_core::Node<'tree, StrDoc<SupportLang>>;

pub(crate) fn parse(
    text: &str,
    language: SupportLang,
    max_depth: usize,
) -> Result<Syntax, ParseLimit> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ParseLimit::Size { max_mib: MAX_TEXT_BYTES >> 20 });
    }
    let tree = tree_of(text.as_bytes(), language).ok_or(ParseLimit::Work)?;
    if is_deeper_than(max_depth, &tree) {
        return Err(ParseLimit::Depth { max_depth });
    }
    Ok(AstGrep::doc(StrDoc { src: text.into(), lang: language, tree }))
}

fn tree_of(text: &[u8], language: SupportLang) -> Option<Tree> {
    let budget = Budget(Cell::new(BASE_WORK + text.len() / BYTES_PER_WORK));
    let mut parser = Parser::new();
    parser.set_language(&language.get_ts_language()).ok()?;
    let tree = parser.parse_with_options(
        &mut |start, _| budget.read_piece(text, start),
        None,
        Some(ParseOptions::new().progress_callback(&mut |_: &ParseState| budget.spend())),
    )?;
    // A parser that ran out was told that the text ends there.
    budget.spend().continue_value()?;
    Some(tree)
}

/// The work that a parser has left.
struct Budget(Cell<usize>);

impl Budget {
    fn spend(&self) -> ControlFlow<()> {
        let Some(left) = self.0.get().checked_sub(1) else {
            return ControlFlow::Break(());
        };
        self.0.set(left);
        ControlFlow::Continue(())
    }

    fn read_piece<'t>(&self, text: &'t [u8], start: usize) -> &'t [u8] {
        match text.get(start..) {
            Some(rest) if self.spend().is_continue() => &rest[..rest.len().min(PIECE_BYTES)],
            _ => &[],
        }
    }
}

fn is_deeper_than(limit: usize, tree: &Tree) -> bool {
    let mut cursor = tree.walk();
    let mut depth = 0;
    while depth <= limit {
        // A subtree is no deeper than it has nodes.
        if depth + cursor.node().descendant_count() > limit && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}
