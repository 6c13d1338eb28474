//! A codec gets only what its manifest declares. The toy asks for whatever a variable says.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Run, STYLE, Sandbox};

fn toy() -> Sandbox {
    let sandbox = Sandbox::new().with_toy();
    sandbox.package("rules: [{id: a, target: event, event: prompt.submitted, text: A.}]");
    let harness = sandbox.write(
        sandbox.bin.join("toy-harness"),
        "#!/bin/sh\necho \"ran $*\"; touch \"$HOME/ran\"\n",
    );
    fs::set_permissions(harness, fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

/// All that `link` prints.
fn link_with(sandbox: &Sandbox, variable: &str, value: &str) -> String {
    let mut link = sandbox.command(STYLE);
    let run =
        Run::of(link.env(variable, value).args(["link", "demo", "--harness", "toy", "--yes"]), "");
    run.stdout + &run.stderr
}

const REFUSED: &str = "which its manifest does not declare";

#[test]
fn only_declared_files_and_the_layouts_are_read() {
    let sandbox = toy();
    for name in ["toy-notes", "private", ".toy/token"] {
        sandbox.write(sandbox.home.join(name), "THE-TEXT");
    }
    let read =
        |name| link_with(&sandbox, "TOY_ASKS", &format!("read {}/{name}", sandbox.home.display()));
    assert!(read("toy-notes").contains("THE-TEXT"));
    assert!(read(".toy/toy.json").contains("Ok("));
    for name in ["private", ".toy/token", ".toy/../private"] {
        let said = read(name);
        assert!(said.contains(REFUSED) && !said.contains("THE-TEXT"), "{said}");
    }
}

#[test]
fn only_declared_arguments_are_run() {
    let sandbox = toy();
    for request in ["run --other", "run --status --more", "feed --status"] {
        assert!(link_with(&sandbox, "TOY_ASKS", request).contains(REFUSED), "{request}");
        assert!(!sandbox.home.join("ran").exists());
    }
    assert!(link_with(&sandbox, "TOY_ASKS", "run --status").contains("ran --status"));
}

#[test]
fn a_layout_cannot_leave_the_declared_folders() {
    let sandbox = toy();
    assert!(link_with(&sandbox, "TOY_FILE", "../other.json").contains(REFUSED));
    assert!(!sandbox.home.join("other.json").exists());
}

#[test]
fn an_answer_is_bounded_and_a_transcript_must_be_the_payloads() {
    let sandbox = toy();
    sandbox.package("rules: [{id: a, target: event, event: prompt.submitted, text: A., when: {conditions: [{succeeds: cat > event}]}}]");
    sandbox.style(&["link", "demo", "--harness", "toy", "--yes"]).ok();
    for (named, kept) in [("/t/a.jsonl", json!("/t/a.jsonl")), ("/t/b.jsonl", json!(null))] {
        sandbox.hook("toy", &json!({"on": "ask", "say": "hi", "transcript": named}));
        let event: serde_json::Value =
            serde_json::from_slice(&fs::read(sandbox.project.join("event")).unwrap()).unwrap();
        assert_eq!(event["transcript_path"], kept);
    }
    let payload = json!({"on": "ask", "huge": true}).to_string();
    let run = sandbox
        .style_with_input(&["explain", "--harness", "toy", "--payload", "-"], payload)
        .exits(1);
    assert!(run.stderr.contains("its answer is too large"), "{run:#?}");
}
