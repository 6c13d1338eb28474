//! What a person reads, at 80 columns.

use crate::install::site::{Scope, Site, assert_contains};
use crate::support::STYLE;

fn shown(site: &Site, args: &[&str]) -> String {
    site.on_terminal(site.command(STYLE).args(site.scope.args()).args(args)).ok().stdout
}

fn rows(text: &str) -> usize {
    text.lines().map(|line| line.chars().count().div_ceil(80).max(1)).sum()
}

#[test]
fn four_packs_for_two_harnesses_take_30_lines_and_a_refusal_15() {
    let site = Site::new(Scope::Project);
    let packs = ["git-safety", "destructive-commands", "secrets", "self-protect"]
        .map(|name| format!("builtin:{name}"));
    let installed =
        shown(&site, &[&["install", "--yes"][..], &packs.each_ref().map(String::as_str)].concat());
    assert!(rows(&installed) < 30, "{installed}");
    for part in ["for claude-code, codex", "Rules: force-push, ", ".claude/settings.json", "--diff"]
    {
        assert_contains(&installed, part);
    }
    let explain = ["explain", "--shell", "make && sudo git reset --hard"];
    let refusal = shown(&site, &explain);
    assert!(
        refusal.starts_with("Refused by git-safety/hard-reset\n  It matched: git reset --hard\n"),
        "{refusal}"
    );
    assert!(rows(&refusal) <= 15 && !refusal.contains("predicate-false"), "{refusal}");
    assert_contains(
        &shown(&site, &[&explain[..], &["--verbose"]].concat()),
        "when: predicate-false",
    );
}

#[test]
fn explain_says_in_words_what_would_happen() {
    let site = Site::new(Scope::User);
    for (rule, expected) in [
        (
            "action: ask, text: Sure?",
            "The user is asked by demo/a\n  It matched: make all\n  The user is told: Sure?\n",
        ),
        ("action: allow", "Approved by demo/a, so the user is not asked\n"),
        ("action: rewrite, rewrite: {command: just}", "This runs instead: just all\n"),
        (
            "text: Hm.",
            "Goes ahead: no rule refuses it\n  demo/a matched: make all\n  The model is given after the call: Hm.\n",
        ),
    ] {
        site.package(&format!("rules: [{{id: a, target: tool, tool: shell, when: {{conditions: [{{command: make}}]}}, {rule}}}]"));
        assert_contains(
            &shown(&site, &["explain", "--package", "demo", "--shell", "make all"]),
            expected,
        );
    }
    let missed = shown(&site, &["explain", "--package", "demo", "--shell", "ls"]);
    assert_contains(&missed, "demo/a did not fire: command `make`");
    site.package("rules: [{id: a, target: tool, tool: shell, action: block, text: No., when: {conditions: [{fails: 'false'}]}}]");
    assert_contains(
        &shown(&site, &["explain", "--package", "demo", "--shell", "ls"]),
        "--run-checks",
    );
}

#[test]
fn explain_says_why_a_near_miss_is_neither_refused_nor_approved() {
    let site = Site::new(Scope::User);
    site.package("rules: [{id: a, target: tool, tool: shell, action: block, text: No., when: {conditions: [{command: git push}]}}]");
    let explain = |script| shown(&site, &["explain", "--package", "demo", "--shell", script]);
    assert_contains(&explain("git push --dry-run"), "but not its help or a dry run");
    assert!(!explain("git pull --dry-run").contains("but not"));

    site.yes(&["install", "builtin:read-only", "builtin:git-safety", "--harness", "claude"]).ok();
    let explain = |script| shown(&site, &["explain", "--shell", script]);
    assert_contains(&explain("ls > files"), "read-only/commands did not fire");
    assert!(!explain("git push -f").contains("read-only"));
}

#[test]
fn without_a_harness_explain_takes_one_that_has_the_rules_and_reads_the_payload() {
    let site = Site::new(Scope::User);
    site.yes(&["link", "demo", "--harness", "codex,pi"]).ok();
    let harness = |input: &[&str]| {
        site.run(&[&["explain"], input].concat()).ok().json()["result"]["harness"].take()
    };
    assert_eq!(harness(&["--shell", "ls"]), "codex");
    let from_pi = crate::support::repo("fixtures/payloads/pi/tool_call-bash.json");
    assert_eq!(harness(&["--payload", from_pi.to_str().unwrap()]), "pi");
}

#[test]
fn the_bytes_are_shown_on_request_and_what_runs_always() {
    let site = Site::new(Scope::User);
    site.scripted("word");
    let declined =
        |more: &[&str]| site.answering(&[&["link", "demo"], more].concat(), "").exits(1).stdout;
    assert_contains(&declined(&[]), r#"sh "$STYLE_PACKAGE_DIR/check.sh""#);
    assert!(!declined(&[]).contains("PreToolUse") && declined(&["--diff"]).contains("PreToolUse"));
}

#[test]
fn man_writes_a_page_for_each_command() {
    let site = Site::new(Scope::User);
    site.run(&["man", "pages/man1"]).ok();
    let page = crate::install::site::read(site.project.join("pages/man1/style-plugin-add.1"));
    assert_contains(&page, "pin");
}
