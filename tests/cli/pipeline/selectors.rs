//! Which calls and which session starts a rule is about.

use serde_json::json;

use super::{Explained, Probe, assert_cases, before, changed, numbered, start};
use crate::support::{HARNESSES, Sandbox, payload};

const MISS: &str = "target-mismatch";

fn probe(sandbox: &Sandbox) -> Probe<'_> {
    Probe { sandbox, rule: "action: block, target: …", stage: "selector" }
}

#[test]
fn each_tool_falls_into_its_categories() {
    let sandbox = Sandbox::new();
    let categories = "shell file.read file.write file.edit search fetch task mcp other *";
    let rule = |one| format!("target: tool, tool: '{one}', action: block, text: A.");
    sandbox.package(&numbered("rules", categories.split(' ').map(rule)));
    let cases = [
        (("claude-code", "shell"), "shell *"),
        (("claude-code", "read"), "file.read *"),
        (("claude-code", "write"), "file.write *"),
        (("claude-code", "notebook-edit"), "file.edit *"),
        (("claude-code", "grep"), "search *"),
        (("claude-code", "subagent"), "task *"),
        (("claude-code", "mcp"), "mcp *"),
        (("claude-code", "skill"), "other *"),
        (("codex", "shell-read"), "shell *"),
        (("codex", "apply-patch-add"), "file.write file.edit *"),
        (("codex", "apply-patch-update"), "file.edit *"),
        (("codex", "subagent"), "task *"),
        (("codex", "mcp"), "mcp *"),
        (("codex", "namespaced-builtin"), "other *"),
    ];
    assert_cases(&cases, |(harness, call)| {
        let payload = payload(harness, &format!("PreToolUse-{call}"));
        let explained = Explained::demo(&sandbox, harness, &payload);
        let all = categories.split(' ').enumerate();
        let matching = all.filter(|(at, _)| explained.step(*at, "selector") == "pass");
        matching.map(|(_, one)| one).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn a_tool_matches_by_category_or_by_its_name_in_any_case() {
    let sandbox = Sandbox::new();
    let cases = [
        ("tool, names: bASH", "pass"),
        ("tool, names: '*'", "pass"),
        ("tool, names: Bas", MISS),
        ("tool, names: shell", MISS),
        ("tool, names: Other, tool: shell", "pass"),
        ("tool, names: [Other, Bash], tool: mcp", "pass"),
        ("mcp, mcp: '*/*'", MISS),
        ("tool, tool: shell, enabled: false", "absent"),
    ];
    for harness in HARNESSES {
        probe(&sandbox).assert(harness, &before(harness, "ls"), &cases);
    }
}

#[test]
fn an_mcp_call_matches_by_server_and_tool() {
    let sandbox = Sandbox::new();
    let cases = [
        ("mcp, mcp: demo/echo", "pass"),
        ("mcp, mcp: '*/echo'", "pass"),
        ("mcp, mcp: [a/b, demo/*]", "pass"),
        ("mcp, mcp: d*o/e*", "pass"),
        ("mcp, mcp: demo/ech", MISS),
        ("mcp, mcp: demo/echo*o", MISS),
        ("mcp, mcp: echo/demo", MISS),
        ("tool, names: mcp__demo__echo", "pass"),
    ];
    for harness in HARNESSES {
        probe(&sandbox).assert(harness, &payload(harness, "PreToolUse-mcp"), &cases);
    }
}

#[test]
fn a_skill_matches_whether_the_model_or_the_user_invokes_it() {
    let sandbox = Sandbox::new();
    let cases = [
        ("skill, skill: GREET", "pass"),
        ("skill, skill: [other, gr*]", "pass"),
        ("skill, skill: gree", MISS),
    ];
    let probe = probe(&sandbox);
    for name in ["PreToolUse-skill", "UserPromptExpansion-slash-command"] {
        probe.assert("claude-code", &payload("claude-code", name), &cases);
    }
    let no_skill = before("claude-code", "greet");
    probe.assert("claude-code", &no_skill, &[("skill, skill: '*'", MISS)]);
}

#[test]
fn a_web_fetch_is_a_fetch() {
    let call = json!({"tool_name": "WebFetch", "tool_input": {}});
    let payload = changed(before("claude-code", ""), call);
    let cases = [("tool, tool: fetch", "pass"), ("tool, tool: other", MISS)];
    probe(&Sandbox::new()).assert("claude-code", &payload, &cases);
}

#[test]
fn sources_decide_which_session_starts_count() {
    let sandbox = Sandbox::new();
    let event = "event, event: session.start";
    let cases = [
        ((event, ""), "startup clear fork"),
        ((event, "reinject_on_compact: true"), "startup clear compact fork"),
        ((event, "sources: [resume, compact]"), "resume compact"),
        (("system", ""), "startup clear compact fork"),
        (("system", "reinject_on_compact: false"), "startup clear fork"),
        (("system", "sources: resume"), "resume"),
    ];
    let rules = cases.map(|((target, keys), _)| format!("target: {target}, text: A., {keys}"));
    sandbox.package(&numbered("rules", rules));
    let starts = ["startup", "resume", "clear", "compact", "fork"]
        .map(|one| (one, Explained::demo(&sandbox, "codex", &start("codex", one))));
    let mut counted = (0..).map(|at| {
        let passing = starts.iter().filter(|one| one.1.step(at, "sources") == "pass");
        passing.map(|one| one.0).collect::<Vec<_>>().join(" ")
    });
    assert_cases(&cases, |_| counted.next().unwrap());
}
