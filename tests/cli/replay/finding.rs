//! Which files are replayed.

use std::path::Path;

use serde_json::json;

use super::{fired, replay, sample, sandbox};
use crate::support::{Run, Sandbox};

const PROMPTS: &str =
    "  - {id: a, target: event, event: prompt.submitted, repeat: every, text: A.}";

/// Leaves a session that began in `cwd` where each harness keeps it.
fn leave_sessions(sandbox: &Sandbox, name: &str, cwd: &Path) {
    for (harness, path) in [
        ("claude-code", sandbox.claude_dir.join(format!("projects/{name}/s.jsonl"))),
        ("codex", sandbox.codex_dir.join(format!("sessions/2026/12/25/rollout-{name}.jsonl"))),
        ("gemini-cli", sandbox.home.join(format!(".gemini/tmp/{name}/chats/session-1.jsonl"))),
    ] {
        sandbox.write(path, sample(harness).replace("/home/dev/project", cwd.to_str().unwrap()));
    }
}

#[test]
fn by_default_the_sessions_of_this_project_and_its_subfolders_are_found() {
    let sandbox = sandbox(PROMPTS);
    assert_eq!(replay(&sandbox, &[]).ok().codes(), ["no-transcripts"]);
    leave_sessions(&sandbox, "own", &sandbox.project);
    leave_sessions(&sandbox, "inner", &sandbox.project.join("src"));
    leave_sessions(&sandbox, "other", &sandbox.root.join("my project 2"));
    let before = sandbox.files_under(&sandbox.root);
    let result = |args| replay(&sandbox, args).ok().json()["result"].take();
    assert_eq!(fired(&result(&[])), json!({"a": 12}));
    assert_eq!(result(&["--harness", "gemini,claude"])["transcripts"], 4);
    assert!(before == sandbox.files_under(&sandbox.root), "replay wrote something");
}

#[test]
fn an_empty_git_folder_does_not_give_a_subproject_the_sessions_of_its_repository() {
    let sandbox = sandbox(PROMPTS);
    Run::of(sandbox.command("git").arg("init").arg(&sandbox.root), "").ok();
    std::fs::create_dir(sandbox.project.join(".git")).unwrap();
    leave_sessions(&sandbox, "own", &sandbox.project);
    leave_sessions(&sandbox, "other", &sandbox.root.join("sibling"));
    let run = replay(&sandbox, &["--project", "."]);
    assert_eq!(run.ok().json()["result"]["transcripts"], 3);
}

#[test]
fn installed_rules_are_replayed_only_for_their_harnesses() {
    let sandbox = sandbox(PROMPTS);
    leave_sessions(&sandbox, "own", &sandbox.project);
    sandbox.write("other.jsonl", sample("codex"));
    sandbox.style(&["link", "demo", "--harness", "claude", "--yes"]).ok();
    assert_eq!(fired(&sandbox.style(&["replay", "--json"]).ok().json()["result"]), json!({"a": 2}));
    assert_eq!(
        sandbox.style(&["replay", "other.jsonl", "--json"]).exits(1).codes(),
        ["not-installed"]
    );
}

#[test]
fn a_named_file_that_cannot_be_replayed_fails_and_the_others_still_count() {
    let sandbox = sandbox(PROMPTS);
    sandbox.write("past/good.jsonl", sample("codex"));
    let utf16: Vec<u8> = sample("codex").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, why) in
        [(&b""[..], "it is empty"), (b"{\"a\":1}\n", "neither a trace nor"), (&utf16, "not UTF-8")]
    {
        sandbox.write("past/bad.jsonl", content);
        let run =
            replay(&sandbox, &["past/bad.jsonl", "past/good.jsonl", "past/good.jsonl"]).exits(1);
        assert!(run.stdout.contains(why), "{run:#?}");
        assert_eq!(fired(&run.json()["result"]), json!({"a": 2}));
    }
    assert_eq!(replay(&sandbox, &["past"]).ok().codes(), ["not-replayable"]);
    assert_eq!(replay(&sandbox, &["absent"]).exits(1).codes(), ["not-replayable"]);
}

#[test]
fn a_hit_in_a_file_with_a_long_path_is_shown_with_the_end_of_it() {
    let sandbox = sandbox(PROMPTS);
    for (name, shown) in [
        ("rollout-2026-12-25T04-34-13-019b53c1-7a0e-7d21-9f3c-5d1e0c7b44aa", "…5d1e0c7b44aa"),
        ("short", "…/short"),
    ] {
        let path = sandbox.write(format!("sessions/2026/12/25/{name}.jsonl"), sample("codex"));
        let run = sandbox.style(&["replay", path.to_str().unwrap(), "--package", "demo"]).ok();
        assert!(run.stdout.contains(&format!("2026-12-25 {shown}.jsonl:63\n")), "{run:#?}");
    }
}
