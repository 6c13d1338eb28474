//! Edits to a script's text: in a table, and against what bash then runs.

use fastrand::Rng;

use super::differential::{Generator, install_programs, real_calls};
use super::{check, words};
use crate::{Rewrite, ScriptEditor, Uneditable, analyze, literal_words};

const SCRIPTS: usize = 200;

/// Edits each command that starts with `matched`, and for which `is_wanted` holds.
fn rewrite(
    script: &str,
    matched: &[String],
    change: Rewrite,
    is_wanted: fn(&crate::Command) -> bool,
) -> Result<String, Uneditable> {
    let mut editor = ScriptEditor::new(script);
    for command in analyze(script).commands.iter().filter(|command| !command.is_as_written()) {
        if command.invocation(matched, &[]).is_some() && is_wanted(command) {
            editor.rewrite(command, matched, change)?;
        }
    }
    editor.finish()
}

#[test]
fn only_the_matched_words_change() {
    check(include_str!("rewrites.txt"), |row| {
        let [matched, key, value, script] = *Vec::from_iter(row.splitn(4, " ¦ ")) else {
            panic!("{row}")
        };
        let value = literal_words(value).unwrap();
        let added = [value.clone()];
        let change = match key {
            "command" => Rewrite { command: &value, ..Rewrite::default() },
            "prefix" => Rewrite { prefix: &value, ..Rewrite::default() },
            "add" => Rewrite { add_flags: &added, ..Rewrite::default() },
            _ => Rewrite { drop_flags: &value, ..Rewrite::default() },
        };
        rewrite(script, &words(matched), change, |_| true).unwrap_or("uneditable".into())
    });
}

/// Each call of the stub has a serial number. Those with an even one are rewritten.
#[test]
fn in_bash_a_rewritten_script_differs_only_in_the_matched_commands() {
    let directory = tempfile::tempdir().unwrap();
    install_programs("bash", directory.path());
    let mut generator = Generator::new("bash", "", Rng::with_seed(7));
    let (command, added, dropped) = (words("stub new"), [words("--added=1")], words("-f"));
    let change = Rewrite {
        command: &command,
        add_flags: &added,
        drop_flags: &dropped,
        prefix: &words("nice"),
        value_flags: &[],
    };
    let mut changed = 0;
    for round in 0..SCRIPTS {
        let script = generator.script(1 + round % 2);
        let is_even = |command: &crate::Command| {
            command.words().get(1).is_some_and(|word| has_even_number(word.text()))
        };
        let Ok(edited) = rewrite(&script, &words("stub"), change, is_even) else { continue };
        let before = real_calls("bash", &script, directory.path());
        let mut expected =
            Vec::from_iter(before.lines().map(|call| match *Vec::from_iter(call.split('|')) {
                ["stub", number, ref rest @ ..] if has_even_number(number) => {
                    let kept = rest.iter().filter(|word| **word != "-f");
                    Vec::from_iter(["stub", "new", "--added=1", number].iter().chain(kept).copied())
                        .join("|")
                }
                _ => call.into(),
            }));
        let after = real_calls("bash", &edited, directory.path());
        let mut actual = Vec::from_iter(after.lines());
        // Background jobs and the stages of a pipeline log in any order.
        expected.sort();
        actual.sort();
        assert_eq!(actual, expected, "from:\n{script}\nto:\n{edited}");
        changed += usize::from(edited != script);
    }
    assert!(changed > SCRIPTS / 4, "only {changed} scripts were changed");
}

fn has_even_number(text: &str) -> bool {
    text.parse().is_ok_and(|number: usize| number.is_multiple_of(2))
}
