//! No input may crash the analysis, or pass a limit in silence.

use fastrand::Rng;

use super::cases;
use crate::limits::{MAX_DEPTH, MAX_TOKENS, MAX_VARIABLES};
use crate::{Access, Analysis, Incomplete, analyze, analyze_powershell};

fn on_small_stack(analyze: fn(&str) -> Analysis, script: String) -> Analysis {
    let builder = std::thread::Builder::new().stack_size(2 << 20);
    let thread = builder.spawn(move || analyze(&script)).unwrap();
    thread.join().unwrap()
}

fn runs(analysis: &Analysis, program: &str) -> bool {
    analysis.commands.iter().any(|it| it.program() == program)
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

#[test]
fn mutated_scripts_never_panic() {
    let tables = [
        include_str!("commands.txt"),
        include_str!("devious.txt"),
        include_str!("files.txt"),
        include_str!("flow.txt"),
        include_str!("policies.txt"),
        include_str!("powershell.txt"),
    ];
    let scripts = tables.into_iter().flat_map(cases);
    let seeds: Vec<Vec<char>> = scripts.map(|(it, _)| it.chars().collect()).collect();
    let marks = Vec::from_iter("\\'\"`$(){}[]<>|&;#=~-,.%@!*/ \n\t\r\0é𝄞".chars());
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        let mut script = random.choice(&seeds).unwrap().clone();
        for _ in 0..=random.usize(..4) {
            let start = random.usize(..script.len() + 1);
            let end = script.len().min(start + random.usize(..3));
            let other = random.choice(&seeds).unwrap();
            match random.usize(..4) {
                0 => script.truncate(start),
                1 => drop(script.splice(start..end, other[random.usize(..other.len())..].to_vec())),
                _ => drop(script.splice(start..end, [*random.choice(&marks).unwrap()])),
            }
        }
        let script = String::from_iter(script);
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
        if let Access::Edit { script: Some(it) } = &access.kind {
            it.apply(&it.added_text());
        }
    }
}
