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

/// Fails with what is the matter with the code.
pub(super) fn parse(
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
    let left = Cell::new(BASE_WORK + text.len() / BYTES_PER_WORK);
    let may_go_on = || left.replace(left.get().saturating_sub(1)) > 0;
    let mut read = |start: usize, _| {
        let rest = text.get(start..).filter(|_| may_go_on()).unwrap_or_default();
        &rest[..rest.len().min(PIECE_BYTES)]
    };
    let mut on_progress = |_: &ParseState| {
        if may_go_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let mut parser = Parser::new();
    parser.set_language(&language.get_ts_language()).ok()?;
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| may_go_on())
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
