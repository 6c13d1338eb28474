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
        (r"(?i)(?=.*key)ab?(?<!no)", "KEY? A KEY", "a lock"),
        (r"(?!safe)(x|yz)+", "yz", "y"),
    ] {
        let fresh = Pattern::regex(source).unwrap();
        for pattern in [stored(&fresh), fresh] {
            assert_eq!(pattern.is_match(matching), Ok(true), "{source}");
            assert_eq!(pattern.is_match(other), Ok(false), "{source}");
        }
    }
}

#[test]
fn a_scan_from_every_position_of_a_huge_text_is_refused() {
    let (one_line, many_lines) = ("key ".repeat(20_000), "key\n".repeat(20_000));
    let is_refused = |source, text| Pattern::regex(source).unwrap().is_match(text).is_err();
    assert!(is_refused(r"(?=.*key)(?=.*\d)", &one_line));
    assert!(is_refused(r"(?=[\s\S]*key)(?=[\s\S]*\d)", &many_lines));
    assert!(!is_refused(r"(?=.*key)(?=.*\d)", &many_lines));
    let one_word = "k".repeat(80_000);
    for source in [r"(?=\w*\d)k", r"(?=[a-z]+\d)k", r"(?=(?:k|-)*\d)", r"kk(?=\w{2,}\d)"] {
        assert!(is_refused(source, &one_word), "{source}");
    }
    assert!(!is_refused(r"(?=\w*\d)k", &one_line));
}

#[test]
fn a_scan_from_a_few_positions_of_a_huge_text_is_made() {
    let text = format!("import a\n{}use b\n", "key\n".repeat(20_000));
    for source in [r"\bimport(?=[\s\S]*use)", r"^(?=[\s\S]*key)(?=[\s\S]*use)"] {
        assert_eq!(Pattern::regex(source).unwrap().is_match(&text), Ok(true), "{source}");
    }
}

#[test]
fn a_stored_pattern_is_searched_without_compiling() {
    let pattern = stored(&Pattern::regex(r"^git\s+push\b.*--force").unwrap());
    assert_eq!(pattern.is_match("git push --force"), Ok(true));
    assert!(pattern.compiled.linear.get().is_none());
    assert_eq!(pattern.is_match(&"git push --force".repeat(40_000)), Ok(true));
    assert!(pattern.compiled.linear.get().is_some());
}
