//! Each oddity of the two formats imports as its author meant, or is reported.
//!
//! A fixture starts with `== FILE: STATUS[: words of a note]`. After its text, each `-- ID: TESTS`
//! gives the `tests` that the imported rule with that id must pass.

use std::fs;

use serde_json::Value;

use crate::support::Sandbox;

struct Fixture<'a> {
    file: &'a str,
    status: &'a str,
    note: &'a str,
    text: &'a str,
    tests: Vec<(&'a str, &'a str)>,
}

fn fixtures(all: &str) -> Vec<Fixture<'_>> {
    let sections = all.strip_prefix("== ").unwrap().split("\n== ");
    let each = sections.map(|section| {
        let (heading, rest) = section.split_once('\n').unwrap();
        let mut heading = heading.splitn(3, ": ");
        let mut parts = rest.split("\n-- ");
        Fixture {
            file: heading.next().unwrap(),
            status: heading.next().unwrap(),
            note: heading.next().unwrap_or_default(),
            text: parts.next().unwrap(),
            tests: parts.map(|line| line.trim_end().split_once(": ").unwrap()).collect(),
        }
    });
    each.collect()
}

fn check(format: &str, all: &str) -> Sandbox {
    let (sandbox, fixtures) = (Sandbox::new(), fixtures(all));
    for fixture in &fixtures {
        sandbox.write(format!("in/{}", fixture.file), fixture.text);
    }
    let report = sandbox.style(&["import", format, "in", "--out", "out", "--json"]).ok().json();
    let outcomes = report["result"]["rules"].as_array().unwrap();
    assert_eq!(outcomes.len(), fixtures.len());
    let is_misreported = |fixture: &&Fixture| {
        let is_own = |outcome: &&Value| outcome["path"] == format!("in/{}", fixture.file);
        let outcome = outcomes.iter().find(is_own).unwrap();
        let notes = outcome["notes"].to_string();
        outcome["status"] != fixture.status || !notes.contains(fixture.note)
    };
    let wrong: Vec<&str> = fixtures.iter().filter(is_misreported).map(|one| one.file).collect();
    assert_eq!(wrong, [""; 0], "{report:#}");

    for (id, tests) in fixtures.iter().flat_map(|fixture| &fixture.tests) {
        add_tests(&sandbox, id, tests);
    }
    let proof = sandbox.style(&["test", "out", "--harness", "claude-code", "--json"]).ok().json();
    assert_eq!(proof["result"]["skipped"], 0, "{proof:#}");
    assert!(proof["result"]["passed"].as_u64() > Some(fixtures.len() as u64), "{proof:#}");
    sandbox
}

fn add_tests(sandbox: &Sandbox, id: &str, tests: &str) {
    let own = sandbox.project.join(format!("out/rules/{id}.md"));
    let (path, after, indent) = match own.exists() {
        true => (own, "---\n".to_owned(), ""),
        false => (sandbox.project.join("out/STYLE.yaml"), format!("- id: {id}\n"), "    "),
    };
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(&after), "there is no rule {id}");
    sandbox.write(path, text.replacen(&after, &format!("{after}{indent}tests: {tests}\n"), 1));
}

#[track_caller]
fn assert_rule_has(sandbox: &Sandbox, id: &str, line: &str) {
    let text = fs::read_to_string(sandbox.project.join(format!("out/rules/{id}.md"))).unwrap();
    assert!(text.lines().any(|own| own.trim() == line), "{text}");
}

#[test]
fn ttsr_rules_do_what_their_authors_meant() {
    let sandbox = check("ttsr", include_str!("ttsr.txt"));
    for (id, line) in [
        ("plain", "action: inject"),
        ("cursor-style", "action: interrupt"),
        ("thinking", "action: interrupt"),
        ("shell", "action: interrupt"),
        ("always", "target: system"),
        ("disabled", "enabled: false"),
        ("agents", "agent: [main, scout, reviewer]"),
        ("comments-and-tabs", r"Write \{{name}} as it is."),
    ] {
        assert_rule_has(&sandbox, id, line);
    }
}

#[test]
fn hookify_rules_do_what_their_authors_meant() {
    let sandbox = check("hookify", include_str!("hookify.txt"));
    assert_rule_has(&sandbox, "mapping", "model_text: Ask first. It cannot be undone.");
    for (id, line) in [
        ("no-sudo", "action: block"),
        ("comment", "action: block"),
        ("defaults", "action: warn"),
        ("approve", "action: warn"),
        ("capitals", "action: warn"),
        ("every-stop", "action: interrupt"),
        ("disabled", "enabled: false"),
    ] {
        assert_rule_has(&sandbox, id, line);
    }
}
