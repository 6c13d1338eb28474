//! What a case can see and run: what it was given, and nothing of the user's.

use super::{assert_passes_everywhere, statuses, test_rule};
use crate::support::Sandbox;

fn with_check(check: &str, tests: &str) -> String {
    format!(
        "target: file, paths: '*.py', when: {{conditions: [{{fails: '{check}'}}]}}, tests: {{{tests}}}"
    )
}

#[test]
fn a_case_that_needs_a_check_is_skipped_and_never_passed() {
    let sandbox = Sandbox::new();
    let tests = "fires: [a.py, {write: a.py, text: x, given: {check_exit: 1}}], \
        quiet: [a.py, a.txt, {write: a.py, text: x, given: {check_exit: 0}}, {write: a.py, text: x, given: {check_exit: 127}}]";
    let rule = with_check(r#"touch "$STYLE_PACKAGE_DIR/ran""#, tests);
    let found = statuses(&sandbox, &rule, &["--harness", "codex"]);
    assert_eq!(found, ["skipped", "passed", "skipped", "passed", "passed", "error"]);
    let run = test_rule(&sandbox, &with_check("false", "quiet: [a.py]"), &[]).ok();
    assert!(run.stdout.contains("--run-checks") && !run.stdout.contains("passed"), "{run:?}");
    assert!(!sandbox.project.join("demo/ran").exists());
}

#[test]
fn checks_run_on_request_among_the_files_of_the_case() {
    let sandbox = Sandbox::new();
    let check = r#"touch here "$STYLE_PACKAGE_DIR/ran"; ! grep -f banned "$STYLE_FILE""#;
    let given = "given: {files: {banned: eval}}";
    let tests = format!(
        "fires: [{{write: src/a.py, text: eval(x), {given}}}, {{edit: a.py, old: int, text: eval, {given}}}], \
         quiet: [{{write: src/a.py, text: int(x), {given}}}]"
    );
    assert_passes_everywhere(&sandbox, &with_check(check, &tests), &["--run-checks"]);
    assert!(sandbox.project.join("demo/ran").exists());
    assert!(!sandbox.project.join("here").exists() && !sandbox.project.join("src").exists());
}

#[test]
fn the_users_files_are_neither_seen_nor_changed() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write(sandbox.home.join("notes.py"), "mine");
    sandbox.write("a.py", "mine");
    let cases = format!(
        "a.py, ../up.py, ~/notes.py, {{write: '{}', text: x, given: {{files: {{~/other.py: x, ../../b.py: x}}}}}}",
        outside.display()
    );
    let rule = format!(
        "target: file, paths: '//**', access: create, action: block, \
         when: {{conditions: [{{fails: 'false'}}]}}, tests: {{fires: [{cases}]}}"
    );
    test_rule(&sandbox, &rule, &[]).ok();
    let before = sandbox.files_under(&sandbox.root);
    assert_passes_everywhere(&sandbox, &rule, &["--run-checks"]);
    assert!(sandbox.files_under(&sandbox.root) == before);
}

#[test]
fn a_predicate_reads_the_given_files_and_a_setting_can_be_set() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "ref: refs/heads/stable\n");
    let on = |branch| {
        format!(
            "{{write: a, text: x, given: {{files: {{.git/HEAD: 'ref: refs/heads/{branch}'}}}}}}"
        )
    };
    sandbox.package(&format!(
        "settings: [{{name: branch, default: main}}]
plugins: [{{id: branch, builtin: branch}}]
rules:
  - id: it
    target: file
    action: block
    when: {{conditions: [{{predicate: branch, with: {{is: '{{{{settings.branch}}}}'}}}}]}}
    text: No.
    tests: {{fires: [{}], quiet: [{}, a]}}",
        on("stable"),
        on("topic")
    ));
    sandbox.style(&["test", "demo"]).exits(1);
    sandbox.style(&["test", "demo", "--set", "branch=stable"]).ok();
}
