//! No diagnostic is missing from the docs.

use style_text::Vocabulary;
use style_text::diagnostic::Code;

use super::{pages, texts_under};

#[track_caller]
fn assert_documented(codes: &[&str]) {
    let docs: String = pages().into_iter().map(|(_, text)| text).collect();
    let rows: String = docs.lines().filter(|line| line.starts_with("| `")).collect();
    let missing = Vec::from_iter(codes.iter().filter(|code| !rows.contains(&format!("`{code}`"))));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_code_of_the_host_is_documented() {
    assert_documented(&Code::words());
}

/// A codec's codes are strings, since they cross the WIT boundary.
#[test]
fn every_code_of_our_codecs_is_documented() {
    let sources = texts_under("plugins", "rs");
    let calls = sources.iter().flat_map(|(_, text)| text.split("Finding::new(").skip(1));
    let literals = calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    let codes = Vec::from_iter(literals);
    assert!(codes.contains(&"hooks-untrusted"), "the search has gone blind");
    assert_documented(&codes);
}
