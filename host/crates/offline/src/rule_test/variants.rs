//! The same command as an agent might also write it, and as it might only mention it.

use style_package::{Expectation, Input, TestCase};
use style_shell::{Analysis, Message};
use style_text::single_quoted;

/// A command that only carries text.
struct Carrier {
    variant_name: &'static str,
    /// Its program and subcommand.
    invocation: &'static [&'static str],
    /// What comes before the text.
    prefix: &'static str,
    is_message: bool,
}

const CARRIERS: [Carrier; 2] = [
    Carrier { variant_name: "echo", invocation: &["echo"], prefix: "echo", is_message: false },
    Carrier {
        variant_name: "commit message",
        invocation: &["git", "commit"],
        prefix: "git commit -m",
        is_message: true,
    },
];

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
    let quoted = quoted(script);
    let in_bash = format!("bash -c {quoted}");
    let wrapped = [
        ("chain", format!("true && {script}")),
        ("sudo", format!("sudo {}", if is_one_program(script) { script } else { &in_bash })),
        ("bash -c", in_bash),
    ];
    let mut variants = Vec::new();
    for (name, script) in wrapped {
        let case = with_script(case, script);
        variants.push(Variant { name, expectation: Expectation::Fires, case, control: None });
    }
    let analysis = style_shell::analyze(script);
    for Carrier { variant_name, invocation, prefix, is_message } in CARRIERS {
        // In a case that does what the carrier does, the quoted text may be what the rule is about.
        if runs(&analysis, invocation) || is_message && gives_message(&analysis) {
            continue;
        }
        variants.push(Variant {
            name: variant_name,
            expectation: Expectation::Quiet,
            case: with_script(case, format!("{prefix} {quoted}")),
            control: Some(with_script(case, format!("{prefix} 'something else'"))),
        });
    }
    variants
}

fn with_script(case: &TestCase, script: String) -> TestCase {
    TestCase { input: Input::Shell(script), ..case.clone() }
}

/// Without escapes if that can be, so that the text stays as it was.
fn quoted(script: &str) -> String {
    if script.contains('\'') && !script.contains(['"', '$', '`', '\\']) {
        return format!("\"{script}\"");
    }
    single_quoted(script)
}

/// Whether `sudo` can run the script without a shell.
fn is_one_program(script: &str) -> bool {
    let first = script.split_whitespace().next().unwrap_or_default();
    !script.contains([';', '&', '|', '\n', '(', '{'])
        && !first.contains(['=', '<', '>'])
        && !SHELL_WORDS.split(' ').any(|word| word == first)
}

fn runs(analysis: &Analysis, words: &[&str]) -> bool {
    let words = Vec::from_iter(words.iter().map(|word| word.to_string()));
    analysis.commands.iter().any(|command| command.invocation(&words, &[]).is_some())
}

fn gives_message(analysis: &Analysis) -> bool {
    analysis.commands.iter().any(|command| *command.message() != Message::None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_program_goes_straight_after_sudo() {
        assert!(is_one_program("make test > log"));
        for script in ["a && b", "cd dir", "A=1 make", "(make)"] {
            assert!(!is_one_program(script), "{script}");
        }
    }

    #[test]
    fn double_quotes_are_used_only_where_they_expand_nothing() {
        assert_eq!(quoted("grep 'a b'"), "\"grep 'a b'\"");
        assert_eq!(quoted("grep 'a' $f"), single_quoted("grep 'a' $f"));
    }
}
