//! What a package would run, as the user is shown it.

use crate::support::load;

const RUNS_CODE: &str = "
rules:
  - {id: lint, target: file, text: A., when: {conditions: [{fails: make lint, timeout: 5}]}}
  - {id: idle, target: file, text: A., when: {conditions: [{fails: idle}]}, enabled: false}
native_hooks:
  - {id: log, plain: {event: Call, matcher: sh, command: log}, full: {event: Moved, command: moved}}
  - {id: off, plain: {event: Stop, command: idle}, enabled: false}
";

#[test]
fn only_what_is_enabled_for_the_chosen_harnesses_is_listed() {
    let package = load(RUNS_CODE);
    let harnesses = ["plain".into()].into();
    assert_eq!(
        Vec::from_iter(package.commands(&harnesses)),
        ["demo/lint (check, 5 s): make lint", "demo/log (plain Call sh, 60 s): log"]
    );
    assert!(package.sandboxed(&harnesses).is_empty());
    assert_eq!(Vec::from_iter(package.shell_commands()), ["make lint", "moved", "log"]);
}
