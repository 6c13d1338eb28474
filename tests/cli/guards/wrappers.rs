//! A command is found under any wrapper, and not in words that are only text.

use super::agent::Call::Shell;
use super::agent::on_each_harness;

fn blocking(condition: &str) -> String {
    let rule = "id: a, target: tool, tool: shell, action: block, text: No.";
    format!("rules: [{{{rule}, when: {{conditions: [{condition}]}}}}]")
}

#[track_caller]
fn expect(package: &str, refused: &[&str], passed: &[&str]) {
    let [refused, passed] =
        [refused, passed].map(|scripts| Vec::from_iter(scripts.iter().copied().map(Shell)));
    on_each_harness(package, |agent| agent.expect(&refused, &passed));
}

#[test]
fn a_program_that_nobody_knows_is_found_under_a_wrapper_that_nobody_knows() {
    expect(
        &blocking("{command: shipit prod}"),
        &[
            "with-env shipit prod",
            "a --b c d shipit --token t prod",
            "a -- b -- shipit prod",
            "ssh h shipit prod",
        ],
        &["echo shipit prod", "todo add shipit prod", "a 'shipit prod'", "shipit run prod"],
    );
}

#[test]
fn a_bare_name_counts_only_where_a_command_would_stand() {
    expect(
        &blocking("{command: [pytest, rm]}"),
        &["breeze pytest", "a exec b pytest", "python -m pytest", "a rm -rf b"],
        &["a --runner pytest b", "pip install pytest", "a rm b"],
    );
}

#[test]
fn a_package_declares_a_wrapper_that_would_not_be_guessed() {
    let rule = blocking("{command: git push}");
    let scripts = ["just inside git push", "cargo xtask git push", "box 'git fetch; git push'"];
    expect(&rule, &[], &scripts);
    let declared = format!("wrappers: [just inside, cargo xtask, box]\n{rule}");
    expect(&declared, &scripts, &["just other git push"]);
}

#[test]
fn help_and_dry_runs_pass_unless_the_rule_asks_for_them() {
    expect(
        &blocking("{command: [git push, shipit, rm, psql, run.sh]}"),
        &[
            "git push -o --help",
            "rm a --dry-run",
            "psql -h db",
            "./run.sh --help",
            "git push -n --no-dry-run",
        ],
        &["git push -n", "git push --help", "shipit prod -h"],
    );
    expect(
        &blocking("{command: git push, flags: --dry-run}"),
        &["git push --dry-run"],
        &["git push"],
    );
}

#[test]
fn unless_and_via_are_about_the_matched_command() {
    expect(
        &blocking("{command: pytest, unless: [{via: [uv run, breeze]}, {env: {CI: '1'}}]}"),
        &["pytest", "uv run ruff && pytest", "poetry run pytest"],
        &["uv --quiet run sh -c pytest", "breeze pytest", "CI=1 pytest"],
    );
}

#[test]
fn a_glob_of_two_stars_reaches_every_depth() {
    on_each_harness(
        "rules: [{id: a, target: file, paths: db/old/keep.sql, action: block, text: No.}]",
        |agent| {
            agent.put("db/old/keep.sql", "x");
            agent.expect(&[Shell("rm **/*.sql")], &[Shell("rm */*.sql"), Shell("rm **/*.log")]);
        },
    );
}
