//! The page of diagnostics is made from their source, and no code is missing from the docs.

use std::fs;

use style_text::Vocabulary;
use style_text::diagnostic::Code;

use super::texts_under;
use crate::support::repo;

const INTRODUCTION: &str = "# Diagnostics

<!-- Made from host/crates/text/src/code.rs by `BLESS=1 cargo test --test cli docs::codes`. -->

Each problem that style reports has one of these codes, which never change. It is an error unless it says otherwise here.
[commands.md](commands.md#diagnostics) shows how they are printed. A codec may add codes of its own: the bundled ones report
`hooks-disabled`, `hooks-dropped` and `hooks-untrusted` when [the harness will not run the hooks](harnesses.md#what-keeps-hooks-from-running).
";

fn page() -> String {
    let source = fs::read_to_string(repo("host/crates/text/src/code.rs")).unwrap();
    let body = source.split("pub enum Code {").nth(1).unwrap().split("\n    }").next().unwrap();
    let (mut page, mut sentences) = (INTRODUCTION.to_owned(), Vec::new());
    for line in body.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("/// ") {
            sentences.push(text);
        } else if let Some(title) = line.strip_prefix("// ") {
            page += &format!("\n## {title}\n\n| Code | Meaning |\n|---|---|\n");
        } else if let Some(code) = line.split('"').nth(1) {
            assert!(!sentences.is_empty(), "{code} has no comment");
            page += &format!("| `{code}` | {} |\n", std::mem::take(&mut sentences).join(" "));
        }
    }
    page
}

#[track_caller]
fn assert_documented(codes: &[&str]) {
    let page = page();
    let missing = Vec::from_iter(codes.iter().filter(|code| !page.contains(&format!("`{code}`"))));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_page_is_what_the_source_says() {
    let path = repo("docs/diagnostics.md");
    if std::env::var_os("BLESS").is_some() {
        fs::write(&path, page()).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page(), "run this with BLESS=1");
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
