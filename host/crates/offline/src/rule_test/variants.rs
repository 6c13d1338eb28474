//! The same command as an agent might also write it, and as it might only mention it.

use style_package::{Expectation, Input, TestCase};
use style_text::single_quoted;

/// Commands that only carry text.
const MENTIONS: [(&str, &[&str], &str); 2] =
    [("echo", &["echo"], "echo"), ("commit message", &["git", "commit"], "git commit -m")];

/// What the shell does itself, so that `sudo` cannot.
const SHELL_WORDS: &str =
    ". ! [[ alias cd command eval exec export pushd set source time trap unset";

pub(super) struct Variant {
    pub name: &'static str,
    pub expectation: Expectation,
    pub case: TestCase,
    /// The mention of something else. A rule that fires on this is about the carrier itself.
    pub control: Option<TestCase>,
}

/// Empty unless the case is a shell command.
pub(super) fn of(case: &TestCase) -> Vec<Variant> {
    let Input::Shell(script) = &case.input else {
        return Vec::new();
    };
    let running = |script: String| TestCase { input: Input::Shell(script), ..case.clone() };
    let quoted = quoted(script);
    let in_bash = format!("bash -c {quoted}");
    let wraps = [
        ("chain", format!("true && {script}")),
        ("sudo", format!("sudo {}", if is_one_program(script) { script } else { &in_bash })),
        ("bash -c", in_bash),
    ];
    let wrapped = wraps.map(|(name, script)| Variant {
        name,
        expectation: Expectation::Fires,
        case: running(script),
        control: None,
    });
    // In a case that runs the carrier, the quoted text may be just what the rule is about.
    let mentions = MENTIONS.into_iter().filter(|(_, words, _)| !runs(script, words));
    let mentioned = mentions.map(|(name, _, carrier)| Variant {
        name,
        expectation: Expectation::Quiet,
        case: running(format!("{carrier} {quoted}")),
        control: Some(running(format!("{carrier} 'something else'"))),
    });
    wrapped.into_iter().chain(mentioned).collect()
}

/// Without escapes if that can be, so that the text stays as it was.
fn quoted(script: &str) -> String {
    if script.contains('\'') && !script.contains(['"', '$', '`', '\\']) {
        return format!("\"{script}\"");
    }
    single_quoted(script)
}

fn is_one_program(script: &str) -> bool {
    let first = script.split_whitespace().next().unwrap_or_default();
    !script.contains([';', '&', '|', '\n', '(', '{'])
        && !first.contains(['=', '<', '>'])
        && !SHELL_WORDS.split(' ').any(|word| word == first)
}

fn runs(script: &str, words: &[&str]) -> bool {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string()));
    style_shell::analyze(script)
        .commands
        .iter()
        .any(|command| command.invocation(&words, &[]).is_some())
}
