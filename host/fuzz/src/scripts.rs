//! Shell scripts, through the pipeline: the parsers, the file routes and the diffs.

use std::slice;
use std::sync::LazyLock;

use style_engine::{Decision, Dialect, Entry, EventContext, Kind};

use crate::Check;
use crate::pipeline::{PROBING_RULES, decide, entries_of, shell_call};
use crate::world::FakeWorld;

pub(crate) const POSIX: Check =
    Check { seeds: posix_seeds, run: |input| check_script(Dialect::Posix, input) };

pub(crate) const POWERSHELL: Check =
    Check { seeds: powershell_seeds, run: |input| check_script(Dialect::PowerShell, input) };

/// Each refuses the command `halt`.
static GUARDS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    entries_of(
        r"
rules:
  - {id: line, target: tool, tool: shell, action: block, text: A., when: {conditions: [{field: tool.input.command, op: shell_regex, pattern: '^halt'}]}}
  - {id: program, target: tool, tool: shell, action: block, text: B., when: {conditions: [{command: halt}]}}
",
    )
});

fn check_script(dialect: Dialect, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let world = FakeWorld::new();
    let call = shell_call(Kind::ToolPre, dialect, &text);
    decide(&PROBING_RULES, &EventContext::new(&call, &world, true));

    // No later text can take back a line that has already run.
    let after_halt = shell_call(Kind::ToolPre, dialect, &format!("halt\n{text}"));
    let cx = EventContext::new(&after_halt, &world, true);
    for guard in GUARDS.iter().filter(|guard| guard.kind == Kind::ToolPre) {
        assert_eq!(decide(slice::from_ref(guard), &cx), Decision::Deny, "{}", guard.id());
    }
}

fn posix_seeds() -> Vec<Vec<u8>> {
    scripts_in(&[
        include_str!("../../crates/shell/src/tests/commands.txt"),
        include_str!("../../crates/shell/src/tests/devious.txt"),
        include_str!("../../crates/shell/src/tests/files.txt"),
        include_str!("../../crates/shell/src/tests/flow.txt"),
    ])
}

fn powershell_seeds() -> Vec<Vec<u8>> {
    scripts_in(&[include_str!("../../crates/shell/src/tests/powershell.txt")])
}

/// The scripts of the shell analyser's own test tables.
fn scripts_in(tables: &[&str]) -> Vec<Vec<u8>> {
    let mut scripts = Vec::new();
    for row in tables.iter().flat_map(|table| table.lines()) {
        if let Some((script, _expected)) = row.split_once(" ⇒")
            && !is_costly(script)
        {
            scripts.push(script.replace('⏎', "\n").replace('␍', "\r").into());
        }
    }
    scripts
}

/// The few rows that test the analyser's limits would take far longer than all the others together.
fn is_costly(script: &str) -> bool {
    ["{a..z}", "{1..20}"].iter().any(|range| script.contains(range))
}
