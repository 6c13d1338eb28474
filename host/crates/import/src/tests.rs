//! No input makes an importer panic, and whatever it writes validates and says what was meant.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};
use style_engine::harness::NoHarnesses;
use style_package::yaml_writer::YamlStyle;

use super::importer::{convert_all, validate};
use super::sources::RuleFile;
use super::{Format, Status, convert_text};

const PIECES: &str = r#"a Z é 語 😀 0 8 \ \\ \b \s \u \uD83D \x \c \p{ \k< ( ) (? (?i) (?P= (?<= (?# [ ] [^ [: :] { } {{ }} {,2}
    {{settings.x}} * ** + ? . | ^ $ $$$A $X / - , : # ! " ' > & % --- <!-- --> ~ .. *.ts true 1e3"#;

const TTSR_LINES: &str = "condition: @|condition: '@'|condition: \"@\"|condition:\n  - @\n  - x|astCondition: @|\
    scope: @|scope: edit(@), bash|scope: tool(@), text, grep|globs: @|globs: ['@', '@*']|agents: @|\
    description: @|interruptMode: @|alwaysApply: true|enabled: false|@";

const HOOKIFY_LINES: &str = "name: @|event: bash|event: file|event: stop|event: prompt|action: @|action: block|\
    pattern: @|pattern: \"@\"|tool_matcher: @|conditions: @|hookify:\n  pattern: @|@|\
    conditions:\n  - field: file_path\n    pattern: @|conditions:\n  - field: @, pattern: @|\
    conditions:\n- field: transcript\n  operator: not_contains\n  pattern: @";

fn text() -> impl Strategy<Value = String> {
    let pieces: Vec<&str> =
        PIECES.split_whitespace().chain([" ", "\t", "\n", "\u{1b}", "\u{85}"]).collect();
    prop::collection::vec(select(pieces), 0..6).prop_map(|pieces| pieces.concat())
}

/// A usable rule, with lines of its format added in which `@` stands for any text.
fn file(usable: &'static str, lines: &'static str) -> impl Strategy<Value = RuleFile> {
    let line = (select(lines.split('|').collect::<Vec<_>>()), text());
    let lines = prop::collection::vec(line.prop_map(|(line, text)| line.replace('@', &text)), 0..4);
    (text(), lines, text()).prop_map(move |(name, lines, body)| RuleFile {
        path: name.clone().into(),
        name,
        text: Ok(format!("---\n{usable}\n{}\n---\n{body}", lines.join("\n"))),
    })
}

fn check(format: Format, files: Vec<RuleFile>) {
    // An imported rule never names a harness or a plugin, so it must validate without any.
    let catalog = &NoHarnesses;
    let count = files.len();
    let import = convert_all(format, files, "demo", catalog).unwrap();
    assert_eq!(import.outcomes.len(), count);
    for outcome in &import.outcomes {
        assert_eq!(outcome.ids.is_empty(), outcome.status == Status::LeftOut, "{outcome:?}");
        assert!(outcome.status == Status::Exact || !outcome.notes.is_empty(), "{outcome:?}");
    }
    if !import.files.is_empty() {
        validate(import.files, catalog).unwrap();
    }
}

#[test]
fn a_rule_that_is_left_out_is_told_why() {
    use Format::{Hookify, Ttsr};
    for (format, front_matter, why) in [
        (Hookify, "event: x", "`event: x` is none of bash, file, stop, prompt, all"),
        (Hookify, "event: bash", "it has no `pattern` and no `conditions`, so it never matched"),
        (
            Hookify,
            "event: stop\ntool_matcher: Bash\npattern: a",
            "a stop has no tool for `tool_matcher` to match",
        ),
        (
            Hookify,
            "event: prompt\nconditions:\n- field: x",
            "a prompt event has no `x`, so it never matched",
        ),
        (Ttsr, "scope: text", "it has no `condition` or `astCondition`"),
        (
            Ttsr,
            "condition: [a**, b++]",
            "`a**` is not a valid regex: a repetition is repeated; \
             `b++` is not a valid regex: a repetition is repeated",
        ),
    ] {
        let text = format!("---\n{front_matter}\n---\nText.");
        let import = convert_text(format, "demo", &text, &NoHarnesses).unwrap();
        assert_eq!(import.outcomes[0].notes[0], why);
        assert!(import.files.is_empty());
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_ttsr_files_are_imported_or_reported(files in prop::collection::vec(file("ttsrTrigger: x", TTSR_LINES), 1..3)) {
        check(Format::Ttsr, files);
    }

    #[test]
    fn any_hookify_files_are_imported_or_reported(files in prop::collection::vec(file("pattern: x", HOOKIFY_LINES), 1..3)) {
        check(Format::Hookify, files);
    }

    #[test]
    fn written_yaml_reads_back_the_same(a in text(), b in any::<String>()) {
        let value = json!({"a": a, "b": [a, b], "c": [{"d": a, "e": b}, {"f": [{"g": b}]}]});
        for style in [YamlStyle::Compact, YamlStyle::Quoted] {
            let written = style.mapping(value.as_object().unwrap(), 0).join("\n") + "\n";
            let read: Map<String, Value> = style_package::yaml::from_str(&written).unwrap();
            prop_assert_eq!(&Value::Object(read), &value, "{}", written);
        }
    }
}
