//! No input may crash the analysis, or pass a limit in silence.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::cases;
use crate::limits::{MAX_DEPTH, MAX_LATE_DEFINITIONS, MAX_TOKENS, MAX_VARIABLES};
use crate::{Access, Analysis, Incomplete, analyze, analyze_powershell};

fn on_small_stack(analyze: fn(&str) -> Analysis, script: String) -> Analysis {
    let builder = std::thread::Builder::new().stack_size(2 << 20);
    let thread = builder.spawn(move || analyze(&script)).unwrap();
    thread.join().unwrap()
}

fn runs(analysis: &Analysis, program: &str) -> bool {
    analysis.commands.iter().any(|command| command.program() == program)
}

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    format!("{}{inside}{}", open.repeat(depth), close.repeat(depth))
}

const NESTINGS: [(&str, &str); 12] = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("x $(", ")"),
    ("x \"a $(", ") b\""),
    ("x < <(", ")"),
    ("v=($(", "))"),
    ("x \"${v:-\"$(", ")\"}\""),
    ("x $(( $(", ") ))"),
    ("if ", "; then x; fi"),
    ("for i in 1; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("f() { ", "; }; f"),
];

#[test]
fn nesting_within_the_limit_is_certain() {
    for (open, close) in NESTINGS {
        let analysis = analyze(&nest(open, "inner", close, MAX_DEPTH / 4));
        assert!(runs(&analysis, "inner"), "{open}");
        assert_eq!(analysis.incomplete, None, "{open}");
    }
}

#[test]
fn commands_inside_and_after_deep_nesting_are_still_read() {
    for (open, close) in NESTINGS {
        for depth in [MAX_DEPTH + 1, 2000] {
            let script = nest(open, "inner", close, depth) + "; after";
            let analysis = on_small_stack(analyze, script);
            assert!(analysis.incomplete.is_some(), "{open} {depth}");
            assert!(runs(&analysis, "inner"), "{open} {depth}");
            assert!(runs(&analysis, "after"), "{open} {depth}");
        }
    }
}

#[test]
fn deep_calls_scripts_and_wrappers_fit_the_stack() {
    let body = |call: &str| nest("x \"$(", call, ")\"", MAX_DEPTH - 3);
    let definitions = format!("g() {{ {}; }}; f() {{ {}; }}", body("x"), body("g"));
    let calls = (0..200).map(|index| format!("f{index}() {{ f{}; }};", index + 1));
    for script in [
        format!("{definitions}; f"),
        format!("{} f0", String::from_iter(calls)),
        format!("s='{}'; eval \"$s\"", body("eval \"$s\"")),
        "export s='sudo sh -c \"$s\"'; eval \"$s\"".into(),
        "echo '. ./s' > s; . ./s".into(),
        "f() { trap f 0; }; f".into(),
        "eval ".repeat(200),
        "sudo ".repeat(200),
    ] {
        let analysis = on_small_stack(analyze, format!("{script}\nafter"));
        assert_eq!(analysis.incomplete, Some(Incomplete::TooDeep), "{script}");
        assert!(runs(&analysis, "after"), "{script}");
    }
    let analysis = on_small_stack(analyze_powershell, nest("x (", "x", ")", 2000) + "; after");
    assert!(runs(&analysis, "after") && analysis.incomplete.is_some());
}

#[test]
fn a_blow_up_is_cut_short_and_hides_nothing_after_it() {
    let padding = "x".repeat(1000);
    let calls = (0..30).map(|n| format!("f{n}() {{ f{0}; f{0}; {padding}; }}\n", n + 1));
    for script in [
        format!("x {}", "{a,b}".repeat(40)),
        format!("v={padding}; {}", "v=$v$v;".repeat(40)),
        nest("for i in a b c; do ", &padding, "; done", 30),
        String::from_iter(calls) + "f0",
        String::from_iter((0..=MAX_VARIABLES).map(|index| format!("v{index}=1;"))),
    ] {
        let analysis = analyze(&format!("{script}\nsudo sh -c after"));
        assert_eq!(analysis.incomplete, Some(Incomplete::TooLarge), "{script}");
        assert!(runs(&analysis, "after"), "{script}");
    }
}

#[test]
fn uncalled_functions_that_define_each_other_come_to_an_end() {
    // Enough commands that a round is not taken for a repeat of the last, and so can be counted.
    let commands = String::from_iter((0..33).map(|number| format!("c{number};")));
    for definition in [
        format!("g() {{ {commands} f; }}"),
        format!("g() {{ {commands} f; f; }}"),
        format!("eval 'g() {{ {commands} f; }}'"),
    ] {
        let analysis = analyze(&format!("f() {{ {definition}; }}; f; h() {{ after; }}; $unknown"));
        assert_eq!(analysis.incomplete, Some(Incomplete::TooLarge), "{definition}");
        assert!(runs(&analysis, "after"), "{definition}");
        let rounds = analysis.commands.iter().filter(|command| command.program() == "c0").count();
        assert_eq!(rounds, 1 + MAX_LATE_DEFINITIONS, "{definition}");
    }
}

#[test]
fn a_limit_is_not_hidden_by_a_syntax_error_nor_that_by_a_patch() {
    let too_deep = nest("( ", "x", " )", MAX_DEPTH + 1);
    for (script, gravest) in [
        (format!("sh -c 'if'; sh -c '{too_deep}'; sh -c fi"), Incomplete::TooDeep),
        (format!("fi; {too_deep}"), Incomplete::TooDeep),
        ("apply_patch < x; sh -c fi".into(), Incomplete::InvalidSyntax),
    ] {
        assert_eq!(analyze(&script).incomplete, Some(gravest), "{script}");
    }
}

#[test]
fn too_many_tokens_keep_the_commands_before_them() {
    let analysis = analyze(&format!("before; [[ {}", "a ".repeat(MAX_TOKENS)));
    assert_eq!(analysis.incomplete, Some(Incomplete::TooLarge));
    assert!(runs(&analysis, "before"));
}

#[test]
fn a_large_heredoc_is_within_the_limits() {
    let body = "a line of plain text, of no great length\n".repeat(250_000);
    let analysis = analyze(&format!("cat > f <<'E'\n{body}E\nafter"));
    assert!(runs(&analysis, "after") && analysis.incomplete.is_none());
    let kind = &analysis.files[0].kind;
    assert!(matches!(kind, Access::Overwrite { text: Some(text) } if text.text() == body));
}

/// The scripts of the other tests.
fn known_scripts() -> Vec<Vec<char>> {
    let tables = [
        include_str!("commands.txt"),
        include_str!("devious.txt"),
        include_str!("files.txt"),
        include_str!("flow.txt"),
        include_str!("policies.txt"),
        include_str!("powershell.txt"),
    ];
    tables.into_iter().flat_map(cases).map(|(script, _)| script.chars().collect()).collect()
}

/// A known script in which a few stretches are cut out, or give way to a mark or to the end of
/// another script.
fn damaged_script() -> impl Strategy<Value = String> {
    let known = select(known_scripts());
    let mark = select(Vec::from_iter("\\'\"`$(){}[]<>|&;#=~-,.%@!*/ \n\t\r\0é𝄞".chars()));
    let ending = (known.clone(), any::<Index>())
        .prop_map(|(script, start)| script[start.index(script.len() + 1)..].to_vec());
    let length_and_replacement = prop_oneof![
        1 => Just((usize::MAX, Vec::new())),
        1 => (0..3_usize, ending),
        2 => (0..3_usize, mark.prop_map(|mark| vec![mark])),
    ];
    let edits = prop::collection::vec((any::<Index>(), length_and_replacement), 1..=4);
    (known, edits).prop_map(|(mut script, edits)| {
        for (start, (length, replacement)) in edits {
            let start = start.index(script.len() + 1);
            script.splice(start..script.len().min(start.saturating_add(length)), replacement);
        }
        String::from_iter(script)
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn damaged_scripts_never_panic(script in damaged_script()) {
        exercise(&analyze(&script));
        exercise(&analyze_powershell(&script));
    }
}

fn exercise(analysis: &Analysis) {
    for command in &analysis.commands {
        assert!(!command.render().is_empty());
        let name = [command.program().into()];
        assert_ne!(command.invocation(&name, &[]).is_some(), command.superseded);
    }
    for access in &analysis.files {
        if let Access::Edit { script: Some(script) } = &access.kind {
            script.apply(&script.added_text());
        }
    }
}
